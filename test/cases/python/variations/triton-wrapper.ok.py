import torch
import triton
import triton.language as tl
@triton.autotune(configs=[], key=["n"])
@triton.jit
def fill(out_ptr, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    tl.store(out_ptr + i, 1, mask=i < n)
def ones(n):
    out = torch.empty(n, device="cuda")
    grid = lambda meta: (triton.cdiv(n, meta["B"]),)
    fill[grid](out, n, B=128)
    return out
def f(n, aux):
    with torch.cuda.stream(aux):
        y = ones(n)
    torch.cuda.current_stream().wait_stream(aux)
    y.record_stream(torch.cuda.current_stream())
    return y.sum()
