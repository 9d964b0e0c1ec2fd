import cupy as cp
class Engine:
    def __init__(self):
        self.lane = cp.cuda.Stream(non_blocking=True)
    def scale(self, data, out):
        tmp = cp.asarray(data) * 2
        self.lane.wait_event(cp.cuda.get_current_stream().record())
        with self.lane:
            cp.add(tmp, 1, out=out)  # EXPECT: any
