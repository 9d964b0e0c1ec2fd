import torch
from typing import Optional
def load(path, gpu: Optional[int] = None):
    device = f"cuda:{gpu}" if gpu is not None else "cpu"
    return torch.zeros(3).to(device)
