import numpy as np
import torch
def metrics(batches, net):
    outs = []
    for batch in batches:
        outs.append(net(batch.cuda()).detach().to("cpu", non_blocking=True))
    torch.cuda.synchronize()
    return np.concatenate([o.numpy() for o in outs])
