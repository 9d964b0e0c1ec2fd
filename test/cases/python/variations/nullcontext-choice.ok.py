from contextlib import nullcontext
import torch
class M:
    def __init__(self, overlap):
        self.lane = torch.cuda.Stream() if overlap else None
    def step(self, x):
        h = x.tanh()
        if self.lane is not None:
            self.lane.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.lane) if self.lane is not None else nullcontext():
            h.mul_(2)
        if self.lane is not None:
            torch.cuda.current_stream().wait_stream(self.lane)
        return h
