import torch
class G:
    def __init__(self):
        self.x = torch.zeros(8, device="cuda")
        self.g = torch.cuda.CUDAGraph()
        self.copy = torch.cuda.Stream()
        with torch.cuda.graph(self.g):
            self.y = self.x * 2
    def run(self, host):
        self.copy.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.copy):
            self.x.copy_(host, non_blocking=True)
        torch.cuda.current_stream().wait_stream(self.copy)
        self.g.replay()
        return self.y
