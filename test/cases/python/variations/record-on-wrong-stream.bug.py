import torch
def run(batches, model, device):
    copy = torch.cuda.Stream()
    for b in batches:
        with torch.cuda.stream(copy):
            x = b.to(device, non_blocking=True)  # EXPECT: any
            x.record_stream(torch.cuda.current_stream())  # EXPECT: any
        torch.cuda.current_stream().wait_stream(copy)
        model(x)  # EXPECT: any
