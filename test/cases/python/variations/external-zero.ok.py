import torch
def on_callers(fn):
    handle = torch.cuda.current_stream().cuda_stream
    s = torch.cuda.get_stream_from_external(handle)
    with torch.cuda.stream(s):
        fn()
