import torch
class Hook:
    def __init__(self, n):
        self.stream = torch.cuda.Stream()
        self.host = torch.empty(n, pin_memory=True)
    def offload(self, param):
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            self.host.copy_(param.grad, non_blocking=True)  # EXPECT: any
        param.grad = None  # EXPECT: any
    def finish(self):
        self.stream.synchronize()
