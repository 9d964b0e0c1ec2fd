import torch
class Pos(torch.nn.Module):
    def forward(self, x):
        pos = torch.arange(x.size(1), device=x.device)
        return x + pos
def build(x):
    net = Pos()
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = net(x * 2)
    return g, y
