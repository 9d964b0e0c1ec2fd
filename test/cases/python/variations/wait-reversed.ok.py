import torch
def overlap(a, b):
    s = torch.cuda.Stream()
    c = a @ b
    s.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(s):
        d = c.relu()
    torch.cuda.current_stream().wait_stream(s)
    return d
