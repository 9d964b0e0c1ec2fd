import torch
def reduce(x, comm):
    comm.wait_stream(torch.cuda.default_stream())  # EXPECT: any
    with torch.cuda.stream(comm):
        x.div_(2)  # EXPECT: any
    torch.cuda.current_stream().wait_stream(comm)
def step(a):
    work, comm = torch.cuda.Stream(), torch.cuda.Stream()
    work.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(work):
        g = a.exp()  # EXPECT: any
        reduce(g, comm)  # EXPECT: any
        return g.sum().item()
