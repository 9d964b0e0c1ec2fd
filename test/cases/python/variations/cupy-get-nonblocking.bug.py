import cupy as cp
import cupyx
def fetch(a):
    s = cp.cuda.Stream()
    out = cupyx.empty_pinned(a.shape, a.dtype)
    a.get(stream=s, out=out, blocking=False)  # EXPECT: any
    return out.mean()  # EXPECT: any
