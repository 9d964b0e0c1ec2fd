import torch
def route(x, counts):
    sizes = counts.to("cpu", non_blocking=True)
    ready = torch.cuda.current_stream().record_event()
    y = x.sort().values
    ready.synchronize()
    return torch.split(y, sizes.tolist())
