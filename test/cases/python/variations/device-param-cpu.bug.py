import torch
def move(batch, device):
    if isinstance(batch, dict):
        return {k: move(v, device) for k, v in batch.items()}
    return batch.to(device, non_blocking=True)  # EXPECT: any
def evaluate(model, x):
    out = move({"y": model(x)}, "cpu")  # EXPECT: any
    return out["y"].numpy().mean()  # EXPECT: any
