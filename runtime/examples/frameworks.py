"""Moves a tensor from PyTorch to CuPy through a buffer, on three streams. Needs a GPU."""

import cupy  # type: ignore[import-not-found]
import streamtidy_rt as rt  # type: ignore[import-not-found]
import torch  # type: ignore[import-not-found]

stream = rt.Stream()

with torch.cuda.stream(torch.cuda.Stream()):
    squares = torch.arange(6, device="cuda", dtype=torch.float32) ** 2
    view = rt.from_dlpack(squares, stream=stream)

result = rt.Buffer(view.shape, view.dtype, stream=stream)
result.copy_from(view)

with cupy.cuda.Stream(non_blocking=True):
    total = float(cupy.from_dlpack(result).sum())

print("sum:", total)
assert total == 55
