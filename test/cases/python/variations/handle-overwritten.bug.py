import torch
import torch.distributed as dist
def backward(grad, weight, inp, group):
    total = torch.empty(inp.shape[0] * 2, inp.shape[1], device=inp.device)
    handle = dist.all_gather_into_tensor(total, inp, group=group, async_op=True)  # EXPECT: any
    grad_in = grad.matmul(weight)
    grad_w = grad.t().matmul(total)  # EXPECT: any
    handle.wait()
    return grad_in, grad_w
