import torch
def scale(x):
    s = torch.full((1,), 0.5, device=x.device)
    return x * s
def capture(n):
    x = torch.randn(n, device="cuda")
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = scale(x)
    return g, x, y
