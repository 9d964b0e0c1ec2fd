import torch
def build(n):
    x = torch.randn(n, 8, device="cuda")
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = x[:, 0:3:2]
    return g, y
