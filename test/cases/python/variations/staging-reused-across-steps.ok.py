import torch
class InputBatch:
    def __init__(self, n, device):
        self.ids_cpu = torch.zeros(n, dtype=torch.int32, device="cpu", pin_memory=True)
        self.ids_np = self.ids_cpu.numpy()
        self.ids = torch.zeros(n, dtype=torch.int32, device=device)
        self.copied = torch.cuda.Event()
    def prepare(self, tokens):
        n = len(tokens)
        self.copied.synchronize()
        self.ids_np[:n] = tokens
        self.ids[:n].copy_(self.ids_cpu[:n], non_blocking=True)
        self.copied.record()
        return self.ids[:n]
