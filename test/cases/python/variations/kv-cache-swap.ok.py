import torch
class Cache:
    def __init__(self, layers, blocks):
        self.gpu = [torch.zeros(blocks, 64, device="cuda") for _ in range(layers)]
        self.cpu = [torch.zeros(blocks, 64, pin_memory=True) for _ in range(layers)]
        self.lane = torch.cuda.Stream()
        self.events = [torch.cuda.Event() for _ in range(layers)]
    def _swap_in(self):
        self.lane.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.lane):
            for i in range(len(self.gpu)):
                self.gpu[i].copy_(self.cpu[i], non_blocking=True)
                self.events[i].record(self.lane)
    def forward(self, x):
        self._swap_in()
        for i, layer in enumerate(self.gpu):
            self.events[i].wait()
            x = x + layer.sum()
        return x
