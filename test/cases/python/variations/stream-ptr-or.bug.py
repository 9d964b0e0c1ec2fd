import torch
def wrap(stream_ptr: int | None):
    ptr = stream_ptr or torch.cuda.current_stream().cuda_stream  # EXPECT: any
    return torch.cuda.get_stream_from_external(ptr)
