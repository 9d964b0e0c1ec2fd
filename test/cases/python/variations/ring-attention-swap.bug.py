import torch
import torch.distributed as dist
def ring(q, kv, steps, nxt, prv):
    bufs = [kv.clone(), torch.empty_like(kv)]
    out = 0
    for i in range(steps):
        send = dist.isend(bufs[i % 2], nxt)
        recv = dist.irecv(bufs[(i + 1) % 2], prv)  # EXPECT: any
        out = out + q @ bufs[i % 2]  # EXPECT: any
        send.wait()
    return out
