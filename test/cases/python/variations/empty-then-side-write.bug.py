import torch
def gather(x, w, s):
    h = (x @ w).relu()
    out = torch.zeros(128, device="cuda")  # EXPECT: any
    with torch.cuda.stream(s):
        out[:64].copy_(w[0])  # EXPECT: any
    torch.cuda.current_stream().wait_stream(s)
    return out, h
