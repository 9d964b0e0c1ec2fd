import torch
import torch.distributed as dist
class Reducer:
    def __init__(self):
        self.stream = torch.cuda.Stream()
    def reduce(self, grad, out):
        half = grad.to(torch.float16) * 0.5
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            dist.reduce_scatter_tensor(out, half)  # EXPECT: any
    def wait(self):
        torch.cuda.current_stream().wait_stream(self.stream)
