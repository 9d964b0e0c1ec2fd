import torch
class P:
    def __init__(self):
        self.s = torch.cuda.Stream()
    def _project(self, x, skip):
        self.s.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.s):
            k = x.sin()  # EXPECT: any
        if skip:
            return k
        q = x.cos()
        torch.cuda.current_stream().wait_stream(self.s)
        return q + k
    def forward(self, x, skip):
        return self._project(x, skip).sum()  # EXPECT: any
