import torch
class Offloaded:
    def __init__(self):
        self.keys = []
        self.lane = torch.cuda.Stream()
    def _prefetch(self, i):
        self.lane.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.lane):
            self.keys[i] = self.keys[i].to("cuda", non_blocking=True)
    def step(self, k):
        self.keys.append((k * 2).to("cpu", non_blocking=True))
        self._prefetch(len(self.keys) - 1)
        torch.cuda.current_stream().wait_stream(self.lane)
