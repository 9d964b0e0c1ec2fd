import torch
import torch.distributed as dist
def stream_out(chunks, peer):
    buf = torch.empty(1024, device="cuda")
    work = None
    for c in chunks:
        if work is not None:
            work.wait()
        buf.copy_(c)
        work = dist.isend(buf, peer)
    if work is not None:
        work.wait()
