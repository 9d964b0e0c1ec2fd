import torch
class EMA:
    def __init__(self, model):
        self.params = list(model.parameters())
        self.shadow = [p.detach().clone() for p in self.params]
        self.stream = torch.cuda.Stream()
    def update(self, grads):
        for p, g in zip(self.params, grads):
            p.add_(g, alpha=-0.1)
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            torch._foreach_lerp_(self.shadow, self.params, 0.01)
        torch.cuda.current_stream().wait_stream(self.stream)
