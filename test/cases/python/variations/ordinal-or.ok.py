import torch
def pick(device_id: int | None = None):
    index = torch.cuda.current_device() if device_id is None else device_id
    return torch.device("cuda", index)
