import torch
def scale(x):
    s = torch.tensor([0.5], device=x.device)  # EXPECT: any
    return x * s
def capture(n):
    x = torch.randn(n, device="cuda")
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = scale(x)  # EXPECT: any
    return g, x, y
