import torch
import torch.distributed as dist
def dispatch(tokens, counts, group):
    splits = counts.sum(dim=1).to(torch.device("cpu"), non_blocking=True)
    torch.cuda.current_stream().synchronize()
    out = tokens.new_empty(sum(splits.tolist()), tokens.shape[1])
    dist.all_to_all_single(out, tokens, group=group)
    return out
