import torch
def upload(arrays, dst):
    stage = torch.empty(1024, pin_memory=True)
    for i, a in enumerate(arrays):
        stage.copy_(torch.from_numpy(a))
        dst[i].copy_(stage, non_blocking=True)
        torch.cuda.current_stream().synchronize()
