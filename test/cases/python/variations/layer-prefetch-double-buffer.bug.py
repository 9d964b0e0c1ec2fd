import torch
def run(x, host_weights):
    copy = torch.cuda.Stream()
    bufs = [torch.empty(64, 64, device="cuda") for _ in range(2)]
    main = torch.cuda.current_stream()
    copy.wait_stream(main)
    for i, w in enumerate(host_weights):
        with torch.cuda.stream(copy):
            bufs[i % 2].copy_(w, non_blocking=True)  # EXPECT: any
        main.wait_stream(copy)
        x = x @ bufs[i % 2]  # EXPECT: any
    return x
