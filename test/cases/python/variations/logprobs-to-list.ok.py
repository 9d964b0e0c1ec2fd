import torch
def finish(logits, k):
    values, ids = torch.topk(logits.log_softmax(-1), k)
    values = values.to("cpu", non_blocking=True)
    ids = ids.to("cpu", non_blocking=True)
    torch.cuda.current_stream().synchronize()
    return dict(zip(ids.tolist(), values.tolist()))
