import torch
def overlap(a, b, side):
    c = torch.matmul(a, b)
    with torch.cuda.stream(side):
        side.wait_stream(torch.cuda.current_stream())  # EXPECT: any
        c.add_(1)  # EXPECT: any
    torch.cuda.current_stream().wait_stream(side)
    return c
