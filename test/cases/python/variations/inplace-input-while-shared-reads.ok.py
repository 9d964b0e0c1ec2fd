import torch
class Layer(torch.nn.Module):
    def __init__(self, w):
        super().__init__()
        self.w = w
        self.aux = torch.cuda.Stream()
    def forward(self, x):
        self.aux.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.aux):
            y = x @ self.w
        torch.cuda.current_stream().wait_stream(self.aux)
        x.mul_(0.5)
        return x + y
