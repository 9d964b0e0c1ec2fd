import torch
from ops import fast_norm, slow_norm
def norm(x):
    if torch.__version__.startswith(("2.1", "2.2", "2.3")):  # EXPECT: any
        return fast_norm(x)
    return slow_norm(x)
