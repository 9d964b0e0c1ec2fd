import torch
def offload(module, stream):
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for p in module.parameters():
            host = torch.empty_like(p.data, device="cpu", pin_memory=True)
            host.copy_(p.data, non_blocking=True)
            p.data.record_stream(stream)
            p.data = host
    return stream.record_event()
