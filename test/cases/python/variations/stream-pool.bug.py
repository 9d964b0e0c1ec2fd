import torch
_pool = {}
def lane(i):
    if i not in _pool:
        _pool[i] = torch.cuda.Stream()
    return _pool[i]
def experts(x, ws):
    outs = []
    main = torch.cuda.current_stream()
    for i in range(2):
        lane(i).wait_stream(main)
        with torch.cuda.stream(lane(i)):
            outs.append(x @ ws[i])  # EXPECT: any
    main.wait_stream(lane(0))
    return torch.cat(outs)  # EXPECT: any
