import torch
def build(x):
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = x + 1
        done = torch.cuda.Event()
        done.record()
        done.synchronize()  # EXPECT: any
    return g, y
