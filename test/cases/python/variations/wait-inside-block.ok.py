import torch
def overlap(a, b, side):
    c = torch.matmul(a, b)
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        c.add_(1)
    torch.cuda.current_stream().wait_stream(side)
    return c
