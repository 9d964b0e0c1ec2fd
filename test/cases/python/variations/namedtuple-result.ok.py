from typing import NamedTuple
import torch
class Pending(NamedTuple):
    host: torch.Tensor
    done: torch.cuda.Event
def start(t, lane):
    lane.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(lane):
        host = t.to("cpu", non_blocking=True)
        done = lane.record_event()
    return Pending(host, done)
def read(t):
    host, done = start(t, torch.cuda.Stream())
    done.synchronize()
    return host.tolist()
