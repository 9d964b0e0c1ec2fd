import torch
def f(x, comm):
    ready = torch.cuda.Event()
    y = x.float() * 2
    ready.record()
    with torch.cuda.stream(comm):
        comm.wait_event(ready)
        torch.distributed.all_reduce(y)
    torch.cuda.current_stream().wait_stream(comm)
    return y
