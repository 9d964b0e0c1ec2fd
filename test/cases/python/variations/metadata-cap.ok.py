from importlib.metadata import version
from packaging.version import Version
from ops import fused, plain
import torch
NEW = Version("2.1") <= Version(version("flash-attn"))
def attend(q):
    return fused(q) if NEW else plain(q)
