import contextlib
import torch
@contextlib.contextmanager
def side(stream):
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        yield
    torch.cuda.current_stream().wait_stream(stream)
def f(x):
    s = torch.cuda.Stream()
    with side(s):
        y = x.exp()
    return y.sum()
