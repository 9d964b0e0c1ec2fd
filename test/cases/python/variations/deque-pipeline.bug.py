import collections
import torch
def pipeline(batches, weight):
    lane = torch.cuda.Stream()
    ready = collections.deque()
    total = torch.zeros((), device="cuda")
    for batch in batches:
        with torch.cuda.stream(lane):
            moved = batch.to("cuda", non_blocking=True)  # EXPECT: any
        ready.append((moved, lane.record_event()))
        if len(ready) > 1:
            x, event = ready.popleft()
            x.record_stream(torch.cuda.current_stream())
            total += (x * weight).sum()  # EXPECT: any
    torch.cuda.synchronize()
    return total
