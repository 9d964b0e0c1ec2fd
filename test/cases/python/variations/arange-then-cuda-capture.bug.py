import torch
class Pos(torch.nn.Module):
    def forward(self, x):
        pos = torch.arange(x.size(1)).to(x.device)  # EXPECT: any
        return x + pos
def build(x):
    net = Pos()
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = net(x * 2)  # EXPECT: any
    return g, y
