import functools
import torch
LANE = torch.cuda.Stream()
def on_lane(fn):
    @functools.wraps(fn)
    def inner(*args):
        LANE.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(LANE):
            out = fn(*args)
        torch.cuda.current_stream().wait_stream(LANE)
        return out
    return inner
@on_lane
def square(x):
    return x.mul_(x)
def f(a):
    return square(a + 1)
