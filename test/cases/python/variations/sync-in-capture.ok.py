import torch
def timed(fn, x):
    y = fn(x)
    return y
def capture(x):
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = timed(torch.relu, x)
    return g, y
