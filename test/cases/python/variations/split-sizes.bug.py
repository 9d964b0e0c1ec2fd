import torch
def route(x, counts):
    sizes = counts.to("cpu", non_blocking=True)  # EXPECT: any
    ready = torch.cuda.current_stream().record_event()
    y = x.sort().values
    return torch.split(y, sizes.tolist())  # EXPECT: any
