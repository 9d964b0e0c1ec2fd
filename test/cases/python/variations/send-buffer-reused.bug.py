import torch
import torch.distributed as dist
def stream_out(chunks, peer):
    buf = torch.empty(1024, device="cuda")
    work = None
    for c in chunks:
        buf.copy_(c)  # EXPECT: any
        work = dist.isend(buf, peer)  # EXPECT: any
    if work is not None:
        work.wait()
