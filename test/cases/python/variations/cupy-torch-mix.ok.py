import cupy as cp
import torch
def blur(x):
    s = torch.cuda.Stream()
    s.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(s):
        y = torch.relu(x)
        with cp.cuda.ExternalStream(s.cuda_stream):
            return cp.asarray(y).sum().get()
