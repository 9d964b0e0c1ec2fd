import torch
def trim(x, mask):
    n = mask.sum().to("cpu", non_blocking=True)  # EXPECT: any
    return x[:n]  # EXPECT: any
