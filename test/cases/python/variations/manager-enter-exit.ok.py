import torch
class OnSide:
    def __init__(self, lane):
        self.lane = lane
    def __enter__(self):
        self.outer = torch.cuda.current_stream()
        self.lane.wait_stream(self.outer)
        torch.cuda.set_stream(self.lane)
        return self
    def __exit__(self, *exc):
        torch.cuda.set_stream(self.outer)
        self.outer.wait_stream(self.lane)
def run(x, w):
    h = x @ w
    with OnSide(torch.cuda.Stream()):
        y = h.relu()
    return y
