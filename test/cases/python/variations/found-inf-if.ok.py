import torch
class Scaler:
    def __init__(self):
        self.flag = torch.zeros(1, pin_memory=True)
        self.scale = 1024.0
    def update(self, grads):
        bad = torch.stack([g.isinf().any() for g in grads]).any()
        self.flag.copy_(bad, non_blocking=True)
        torch.cuda.current_stream().synchronize()
        if self.flag:
            self.scale /= 2
