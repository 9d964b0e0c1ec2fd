import torch
import torch.distributed as dist
def average(params, n):
    works = [dist.all_reduce(p.grad, async_op=True) for p in params]
    for w in works:
        w.wait()
    for p in params:
        p.grad /= n
