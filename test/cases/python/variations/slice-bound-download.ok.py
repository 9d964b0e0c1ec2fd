import torch
def trim(x, mask):
    n = mask.sum().cpu()
    return x[:n]
