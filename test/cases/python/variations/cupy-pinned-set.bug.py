import cupy as cp
import cupyx
def feed(frames, dev):
    lane = cp.cuda.Stream(non_blocking=True)
    stage = cupyx.empty_pinned((64,), "f")
    for f in frames:
        stage[...] = f  # EXPECT: any
        dev.set(stage, stream=lane)  # EXPECT: any
