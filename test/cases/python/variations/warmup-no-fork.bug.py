import torch
def warm(net, n):
    x = torch.randn(n, device="cuda")
    s = torch.cuda.Stream()
    with torch.cuda.stream(s):
        for _ in range(3):
            net(x)  # EXPECT: any
    torch.cuda.current_stream().wait_stream(s)
