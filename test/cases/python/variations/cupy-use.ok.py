import cupy as cp
def f(n):
    a = cp.arange(n)
    lane = cp.cuda.Stream()
    lane.use()
    return (a * 2).get()
