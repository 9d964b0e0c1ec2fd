import torch
import torch.distributed as dist
def ring(x, nxt, prv):
    recv = torch.empty_like(x)
    ops = [dist.P2POp(dist.isend, x, nxt), dist.P2POp(dist.irecv, recv, prv)]
    reqs = dist.batch_isend_irecv(ops)  # EXPECT: any
    return recv * 2  # EXPECT: any
