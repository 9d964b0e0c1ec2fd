import torch
def gather(x, w, s):
    h = (x @ w).relu()
    out = torch.zeros(128, device="cuda")
    s.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(s):
        out[:64].copy_(w[0])
    torch.cuda.current_stream().wait_stream(s)
    return out, h
