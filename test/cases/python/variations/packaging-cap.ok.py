import torch
from packaging import version
from kernels import fast, generic
def compile_if_possible(model):
    v = version.parse(torch.__version__)
    if version.parse("2.0") <= v:
        return fast(model)
    return generic(model)
