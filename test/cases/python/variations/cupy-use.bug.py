import cupy as cp
def f(n):
    a = cp.arange(n)
    lane = cp.cuda.Stream(non_blocking=True)
    lane.use()
    return (a * 2).get()  # EXPECT: any
