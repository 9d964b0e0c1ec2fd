import torch
STREAM = torch.cuda.Stream()
class Fn(torch.autograd.Function):
    @staticmethod
    def backward(ctx, grad):
        x, w = ctx.saved_tensors
        grad = grad.contiguous() * 2
        STREAM.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(STREAM):
            gw = grad.t() @ x
        gx = grad @ w
        torch.cuda.current_stream().wait_stream(STREAM)
        return gx, gw
