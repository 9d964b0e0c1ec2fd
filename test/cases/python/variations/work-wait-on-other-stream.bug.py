import torch
import torch.distributed as dist
def sync(grad, comm):
    comm.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(comm):
        work = dist.all_reduce(grad, async_op=True)  # EXPECT: any
        work.wait()
    return grad.norm()  # EXPECT: any
