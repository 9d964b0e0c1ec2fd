import torch
class AsyncOutput:
    def __init__(self, sampled, copy_stream):
        self.ready = torch.cuda.Event()
        self._sampled = sampled
        default = torch.cuda.current_stream()
        with torch.cuda.stream(copy_stream):
            copy_stream.wait_stream(default)
            self.host = sampled.to("cpu", non_blocking=True)  # EXPECT: any
            self.ready.record()
    def get(self):
        self.ready.wait()  # EXPECT: any
        return self.host.tolist()  # EXPECT: any
def step(logits, stream):
    out = AsyncOutput(logits.argmax(-1), stream)
    return out.get()  # EXPECT: any
