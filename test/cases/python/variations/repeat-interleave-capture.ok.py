import torch
def expand(x, counts, total):
    return torch.repeat_interleave(x, counts * 2, output_size=total)
def build(x, counts):
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        y = expand(x + 1, counts, 64)
    return g, y
