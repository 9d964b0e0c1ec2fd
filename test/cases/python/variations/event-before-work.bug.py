import torch
def f(x, comm):
    ready = torch.cuda.Event()
    ready.record()
    y = x.float() * 2  # EXPECT: any
    with torch.cuda.stream(comm):
        comm.wait_event(ready)  # EXPECT: any
        torch.distributed.all_reduce(y)  # EXPECT: any
    torch.cuda.current_stream().wait_stream(comm)
    return y
