import torch
def f(x, device):
    mod = torch.get_device_module(device)
    s = mod.Stream()
    y = torch.sigmoid(x)
    with mod.stream(s):
        z = y + 1  # EXPECT: any
    mod.current_stream().wait_stream(s)
    return z
