import torch
from dataclasses import dataclass
@dataclass
class Batch:
    x: torch.Tensor
    y: torch.Tensor
    def to(self, device):
        return Batch(self.x.to(device, non_blocking=True), self.y.to(device, non_blocking=True))
def train(batches, w):
    s = torch.cuda.Stream()
    for x, y in batches:
        with torch.cuda.stream(s):
            b = Batch(x, y).to("cuda")
        torch.cuda.current_stream().wait_stream(s)
        b.x.record_stream(torch.cuda.current_stream())
        b.y.record_stream(torch.cuda.current_stream())
        loss = torch.nn.functional.mse_loss(b.x @ w, b.y)
        loss.backward()
