import queue
import torch
def snapshot(t, path):
    host = torch.empty(t.shape, dtype=t.dtype, pin_memory=True)
    host.copy_(t, non_blocking=True)  # EXPECT: any
    done = torch.cuda.Event()
    done.record()
    with open(path, "wb") as f:
        f.write(host.numpy().tobytes())  # EXPECT: any
