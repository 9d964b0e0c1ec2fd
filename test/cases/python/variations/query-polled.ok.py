import torch
def fetch(t):
    host = t.to("cpu", non_blocking=True)
    e = torch.cuda.Event()
    e.record()
    while not e.query():
        pass
    return host.sum()
