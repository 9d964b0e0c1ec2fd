import cupy as cp
def total(n):
    streams = [cp.cuda.Stream(non_blocking=True) for _ in range(4)]
    parts, events = [], []
    for s in streams:
        with s:
            parts.append(cp.random.rand(n).sum())
        events.append(s.record())
    reduce = cp.cuda.Stream(non_blocking=True)
    for e in events:
        reduce.wait_event(e)
    with reduce:
        r = cp.stack(parts).sum()
        return r.get()
