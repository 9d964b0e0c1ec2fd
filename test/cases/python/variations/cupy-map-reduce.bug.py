import cupy as cp
def total(n):
    streams = [cp.cuda.Stream(non_blocking=True) for _ in range(4)]
    parts, events = [], []
    for s in streams:
        with s:
            parts.append(cp.random.rand(n).sum())  # EXPECT: any
        events.append(s.record())
    reduce = cp.cuda.Stream(non_blocking=True)
    reduce.wait_event(events[-1])
    with reduce:
        r = cp.stack(parts).sum()  # EXPECT: any
        return r.get()
