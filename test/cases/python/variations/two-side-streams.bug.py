import torch
class Swap:
    def __init__(self, n):
        self.out, self.inn = torch.cuda.Stream(), torch.cuda.Stream()
        self.host = torch.empty(n, pin_memory=True)
    def roundtrip(self, a, b):
        cur = torch.cuda.current_stream()
        self.out.wait_stream(cur)
        self.inn.wait_stream(cur)
        with torch.cuda.stream(self.out):
            self.host.copy_(a, non_blocking=True)  # EXPECT: any
        with torch.cuda.stream(self.inn):
            b.copy_(self.host, non_blocking=True)  # EXPECT: any
        cur.wait_stream(self.inn)
        cur.wait_stream(self.out)
