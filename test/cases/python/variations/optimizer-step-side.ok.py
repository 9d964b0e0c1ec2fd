import torch
def train(model, opt, batches):
    lane = torch.cuda.Stream()
    for x in batches:
        with torch.cuda.stream(lane):
            x = x.cuda(non_blocking=True)
        torch.cuda.current_stream().wait_stream(lane)
        x.record_stream(torch.cuda.current_stream())
        model(x).sum().backward()
        opt.step()
