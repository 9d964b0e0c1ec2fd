import torch
from torch import nn
class MoE(nn.Module):
    def __init__(self, dim, alt_stream=None):
        super().__init__()
        self.shared = nn.Linear(dim, dim)
        self.routed = nn.Linear(dim, dim)
        self.alt_stream = alt_stream
    def forward(self, hidden):
        hidden = hidden * 2
        current = torch.cuda.current_stream()
        self.alt_stream.wait_stream(current)
        with torch.cuda.stream(self.alt_stream):
            shared = self.shared(hidden)  # EXPECT: any
        routed = self.routed(hidden)
        return routed + shared  # EXPECT: any
