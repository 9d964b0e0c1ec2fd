import torch
from ops import fast_norm, slow_norm
def norm(x):
    if torch.__version__ >= "2.1":
        return fast_norm(x)
    return slow_norm(x)
