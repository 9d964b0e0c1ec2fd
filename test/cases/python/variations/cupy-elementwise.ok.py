import cupy as cp
sq = cp.ElementwiseKernel("T x", "T y", "y = x * x", "sq")
def f(n):
    a, b = cp.cuda.Stream(), cp.cuda.Stream()
    with a:
        x = cp.arange(n)
    b.wait_event(a.record())
    with b:
        return sq(x).get()
