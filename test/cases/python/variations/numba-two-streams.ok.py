import numpy as np
from numba import cuda
@cuda.jit
def inc(a):
    a[cuda.grid(1)] += 1
def run(h):
    s1, s2 = cuda.stream(), cuda.stream()
    d = cuda.to_device(h, stream=s1)
    inc[4, 32, s1](d)
    s1.synchronize()
    out = d.copy_to_host(stream=s2)
    s2.synchronize()
    return out
