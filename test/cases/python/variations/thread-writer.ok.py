import queue
import torch
def snapshot(t, path):
    host = torch.empty(t.shape, dtype=t.dtype, pin_memory=True)
    host.copy_(t, non_blocking=True)
    done = torch.cuda.Event()
    done.record()
    done.synchronize()
    with open(path, "wb") as f:
        f.write(host.numpy().tobytes())
