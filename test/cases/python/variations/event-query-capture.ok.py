import torch
def build(x):
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = x + 1
        done = torch.cuda.Event()
        done.record()
    return g, y
