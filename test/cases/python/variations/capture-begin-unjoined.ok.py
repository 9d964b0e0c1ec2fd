import torch
def build(x):
    s, aux = torch.cuda.Stream(), torch.cuda.Stream()
    g = torch.cuda.CUDAGraph()
    s.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(s):
        g.capture_begin()
        aux.wait_stream(s)
        with torch.cuda.stream(aux):
            y = x.sin()
        s.wait_stream(aux)
        g.capture_end()
    return g, y
