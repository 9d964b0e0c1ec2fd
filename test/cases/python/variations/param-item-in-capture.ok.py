import torch
def capture(x: torch.Tensor, lengths: torch.Tensor):
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = x * lengths.max()
    return g, y
