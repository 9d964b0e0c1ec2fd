import torch
import torch.distributed as dist
class Unit:
    def __init__(self, n):
        self.shard = torch.zeros(n, device="cuda")
        self.lane = torch.cuda.Stream()
    def _gather(self):
        with torch.cuda.stream(self.lane):
            self.full = torch.empty(self.shard.numel() * 4, device="cuda")  # EXPECT: any
            dist.all_gather_into_tensor(self.full, self.shard)
        torch.cuda.current_stream().wait_stream(self.lane)
    def forward(self, x):
        self._gather()  # EXPECT: any
        y = x * self.full  # EXPECT: any
        self.full = None  # EXPECT: any
        return y
