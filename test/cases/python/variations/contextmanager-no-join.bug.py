import contextlib
import torch
@contextlib.contextmanager
def side(stream):
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        yield
def f(x):
    s = torch.cuda.Stream()
    with side(s):
        y = x.exp()  # EXPECT: any
    return y.sum()  # EXPECT: any
