import torch
class Runner:
    def __init__(self, size):
        self.lens = torch.zeros(size, dtype=torch.int32, device="cuda")
        self.x = torch.zeros(size, 64, device="cuda")
        self.size = size
    def _run(self):
        longest = self.size
        return self.x[:, :longest].sum(-1)
    def capture(self):
        g = torch.cuda.CUDAGraph()
        with torch.cuda.graph(g):
            self.out = self._run()
        return g
