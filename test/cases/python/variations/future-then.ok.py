import torch
import torch.distributed as dist
def reduce(t, n):
    work = dist.all_reduce(t, async_op=True)
    work.wait()
    return t / n
