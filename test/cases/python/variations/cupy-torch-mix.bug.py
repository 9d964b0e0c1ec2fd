import cupy as cp
import torch
def blur(x):
    s = torch.cuda.Stream()
    s.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(s):
        y = torch.relu(x)
        with cp.cuda.Stream(non_blocking=True):  # EXPECT: any
            return cp.asarray(y).sum().get()  # EXPECT: any
