import torch
def finish(logits, k):
    values, ids = torch.topk(logits.log_softmax(-1), k)
    values = values.to("cpu", non_blocking=True)  # EXPECT: any
    ids = ids.to("cpu", non_blocking=True)  # EXPECT: any
    return dict(zip(ids.tolist(), values.tolist()))  # EXPECT: any
