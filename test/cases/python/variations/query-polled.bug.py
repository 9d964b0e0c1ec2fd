import torch
def fetch(t):
    host = t.to("cpu", non_blocking=True)  # EXPECT: any
    e = torch.cuda.Event()
    e.record()
    e.query()
    return host.sum()  # EXPECT: any
