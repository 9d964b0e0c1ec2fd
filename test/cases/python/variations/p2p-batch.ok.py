import torch
import torch.distributed as dist
def ring(x, nxt, prv):
    recv = torch.empty_like(x)
    ops = [dist.P2POp(dist.isend, x, nxt), dist.P2POp(dist.irecv, recv, prv)]
    reqs = dist.batch_isend_irecv(ops)
    for r in reqs:
        r.wait()
    return recv * 2
