import torch
class Offload:
    def __init__(self, params):
        self.params = list(params)
        self.master = [p.detach().cpu().pin_memory() for p in self.params]
        self.grads = [torch.empty_like(m, pin_memory=True) for m in self.master]
        self.d2h = torch.cuda.Stream()
    def step(self, lr):
        self.d2h.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.d2h):
            for p, g in zip(self.params, self.grads):
                g.copy_(p.grad, non_blocking=True)
        self.d2h.synchronize()
        for m, g in zip(self.master, self.grads):
            m.add_(g, alpha=-lr)
