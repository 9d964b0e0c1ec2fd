import torch
from accel import get_accelerator
class Z:
    def __init__(self):
        self.s = get_accelerator().Stream()
    def reduce(self, grads):
        flat = torch.cat(grads)
        self.s.wait_stream(get_accelerator().current_stream())
        with get_accelerator().stream(self.s):
            flat.div_(8)
        get_accelerator().current_stream().wait_stream(self.s)
        return flat
