import torch
from typing import Optional
def load(path, gpu: Optional[int] = None):
    device = f"cuda:{gpu}" if gpu else "cpu"  # EXPECT: any
    return torch.zeros(3).to(device)
