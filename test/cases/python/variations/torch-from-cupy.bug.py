import cupy as cp
import torch
def f(n):
    lane = cp.cuda.Stream(non_blocking=True)
    with lane:
        a = cp.random.rand(n)  # EXPECT: any
        t = torch.as_tensor(a, device="cuda")  # EXPECT: any
    return t.sum().item()  # EXPECT: any
