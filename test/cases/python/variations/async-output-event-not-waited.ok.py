import torch
class AsyncOutput:
    def __init__(self, sampled, copy_stream):
        self.ready = torch.cuda.Event()
        self._sampled = sampled
        default = torch.cuda.current_stream()
        with torch.cuda.stream(copy_stream):
            copy_stream.wait_stream(default)
            self.host = sampled.to("cpu", non_blocking=True)
            self.ready.record()
    def get(self):
        self.ready.synchronize()
        return self.host.tolist()
def step(logits, stream):
    out = AsyncOutput(logits.argmax(-1), stream)
    return out.get()
