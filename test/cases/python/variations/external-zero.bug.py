import torch
def on_callers(fn):
    handle = torch.cuda.current_stream().cuda_stream
    s = torch.cuda.ExternalStream(handle)  # EXPECT: any
    with torch.cuda.stream(s):
        fn()
