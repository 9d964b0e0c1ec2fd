import torch
def build(x):
    s, aux = torch.cuda.Stream(), torch.cuda.Stream()
    g = torch.cuda.CUDAGraph()
    s.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(s):
        g.capture_begin()  # EXPECT: any
        aux.wait_stream(s)  # EXPECT: any
        with torch.cuda.stream(aux):
            y = x.sin()  # EXPECT: any
        g.capture_end()  # EXPECT: any
    return g, y
