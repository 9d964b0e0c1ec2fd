import torch
def timed(fn, x):
    y = fn(x)
    torch.cuda.synchronize()  # EXPECT: any
    return y
def capture(x):
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = timed(torch.relu, x)  # EXPECT: any
    return g, y
