import torch
def offload(module, stream):
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for p in module.parameters():
            host = torch.empty_like(p.data, device="cpu", pin_memory=True)
            host.copy_(p.data, non_blocking=True)  # EXPECT: any
            p.data = host  # EXPECT: any
    return stream.record_event()
