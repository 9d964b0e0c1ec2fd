import torch
def pick(device_id: int | None = None):
    index = device_id or torch.cuda.current_device()  # EXPECT: any
    return torch.device("cuda", index)
