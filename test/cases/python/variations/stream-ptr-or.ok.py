import torch
def wrap(stream_ptr: int | None):
    ptr = torch.cuda.current_stream().cuda_stream if stream_ptr is None else stream_ptr
    return torch.cuda.get_stream_from_external(ptr)
