import torch
def save(model, path):
    state = {k: v.to("cpu", non_blocking=True) for k, v in model.state_dict().items()}
    torch.cuda.synchronize()
    torch.save(state, path)
