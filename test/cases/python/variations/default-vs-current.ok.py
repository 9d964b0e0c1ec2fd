import torch
def reduce(x, comm):
    comm.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(comm):
        x.div_(2)
    torch.cuda.current_stream().wait_stream(comm)
def step(a):
    work, comm = torch.cuda.Stream(), torch.cuda.Stream()
    work.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(work):
        g = a.exp()
        reduce(g, comm)
        return g.sum().item()
