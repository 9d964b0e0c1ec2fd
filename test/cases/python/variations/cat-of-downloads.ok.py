import torch
def collect(chunks):
    parts = [c.softmax(-1).to("cpu", non_blocking=True) for c in chunks]
    torch.cuda.current_stream().synchronize()
    return torch.cat(parts)
