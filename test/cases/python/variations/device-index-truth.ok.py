import torch
def stream_for(t):
    index = t.device.index
    if index is None:
        index = torch.cuda.current_device()
    return torch.cuda.Stream(device=index)
