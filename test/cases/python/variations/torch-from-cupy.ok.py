import cupy as cp
import torch
def f(n):
    lane = cp.cuda.Stream(non_blocking=True)
    with lane:
        a = cp.random.rand(n)
        t = torch.from_dlpack(a)
    return t.sum().item()
