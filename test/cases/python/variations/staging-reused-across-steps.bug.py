import torch
class InputBatch:
    def __init__(self, n, device):
        self.ids_cpu = torch.zeros(n, dtype=torch.int32, device="cpu", pin_memory=True)
        self.ids_np = self.ids_cpu.numpy()
        self.ids = torch.zeros(n, dtype=torch.int32, device=device)
        self.copied = torch.cuda.Event()
    def prepare(self, tokens):
        n = len(tokens)
        self.ids_np[:n] = tokens  # EXPECT: any
        self.ids[:n].copy_(self.ids_cpu[:n], non_blocking=True)  # EXPECT: any
        return self.ids[:n]
