import torch
import torch.distributed as dist
def average(params, n):
    works = [dist.all_reduce(p.grad, async_op=True) for p in params]  # EXPECT: any
    for p in params:
        p.grad /= n  # EXPECT: any
    for w in works:
        w.wait()
