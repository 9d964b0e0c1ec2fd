import torch
def train(model, opt, batches):
    lane = torch.cuda.Stream()
    for x in batches:
        with torch.cuda.stream(lane):
            x = x.cuda(non_blocking=True)  # EXPECT: any
        x.record_stream(torch.cuda.current_stream())
        model(x).sum().backward()  # EXPECT: any
        opt.step()
