import torch
def move(batch, device):
    if isinstance(batch, dict):
        return {k: move(v, device) for k, v in batch.items()}
    return batch.to(device, non_blocking=device != "cpu")
def evaluate(model, x):
    out = move({"y": model(x)}, "cpu")
    return out["y"].numpy().mean()
