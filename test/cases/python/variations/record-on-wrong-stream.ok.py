import torch
def run(batches, model, device):
    copy = torch.cuda.Stream()
    for b in batches:
        with torch.cuda.stream(copy):
            x = b.to(device, non_blocking=True)
        torch.cuda.current_stream().wait_stream(copy)
        x.record_stream(torch.cuda.current_stream())
        model(x)
