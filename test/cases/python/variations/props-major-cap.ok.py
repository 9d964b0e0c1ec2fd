import torch
from ops import tensor_core, reference
def gemm(a, b):
    props = torch.cuda.get_device_properties(a.device)
    if 8 <= props.major:
        return tensor_core(a, b)
    return reference(a, b)
