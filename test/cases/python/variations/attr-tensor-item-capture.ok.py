import torch
class Runner:
    def __init__(self, n, device):
        self.lens = torch.ones(n, dtype=torch.int32, device=device)
        self.graph = torch.cuda.CUDAGraph()
    def capture(self, x):
        with torch.cuda.graph(self.graph):
            top = self.lens.max()
            self.out = x * top
