import torch
def overlap(a, b):
    s = torch.cuda.Stream()
    c = a @ b
    torch.cuda.current_stream().wait_stream(s)  # EXPECT: any
    with torch.cuda.stream(s):
        d = c.relu()  # EXPECT: any
    torch.cuda.current_stream().wait_stream(s)
    return d
