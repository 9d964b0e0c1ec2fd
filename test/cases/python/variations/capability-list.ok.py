import torch
from kernels import fused, naive
def attention(q, k, v):
    major, _ = torch.cuda.get_device_capability()
    if major >= 8:
        return fused(q, k, v)
    return naive(q, k, v)
