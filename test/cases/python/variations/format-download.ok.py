import logging
import torch
def report(loss):
    value = loss.detach().to("cpu")
    logging.info(f"loss {value:.3f}")
