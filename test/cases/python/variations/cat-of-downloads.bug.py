import torch
def collect(chunks):
    parts = [c.softmax(-1).to("cpu", non_blocking=True) for c in chunks]  # EXPECT: any
    return torch.cat(parts)  # EXPECT: any
