import logging
import torch
def report(loss):
    value = loss.detach().to("cpu", non_blocking=True)  # EXPECT: any
    logging.info(f"loss {value:.3f}")  # EXPECT: any
