import argparse
import torch
def main():
    p = argparse.ArgumentParser()
    p.add_argument("--gpu", type=int, default=None)
    args = p.parse_args()
    if args.gpu is not None:
        torch.cuda.set_device(args.gpu)
