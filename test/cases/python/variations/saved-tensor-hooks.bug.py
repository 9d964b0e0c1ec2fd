import torch
class Offload:
    def __init__(self):
        self.lane = torch.cuda.Stream()
    def pack(self, t):
        host = torch.empty_like(t, device="cpu", pin_memory=True)
        self.lane.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.lane):
            host.copy_(t, non_blocking=True)  # EXPECT: any
        return host
def forward(x, ws):
    off = Offload()
    saved = []
    for w in ws:
        x = x @ w  # EXPECT: any
        saved.append(off.pack(x))  # EXPECT: any
    return x, saved
