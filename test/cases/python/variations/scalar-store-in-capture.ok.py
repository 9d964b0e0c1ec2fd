import torch
def build(n):
    offsets = torch.zeros(n + 1, device="cuda")
    g = torch.cuda.CUDAGraph()
    with torch.cuda.graph(g):
        offsets[:1] = 0
    return g
