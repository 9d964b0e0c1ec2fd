import torch
class Loader:
    def __init__(self, loader):
        self.loader = loader
    def __iter__(self):
        stream = torch.cuda.Stream()
        first = True
        for nx, ny in self.loader:
            with torch.cuda.stream(stream):
                nx = nx.cuda(non_blocking=True)
                ny = ny.cuda(non_blocking=True)
            if not first:
                yield x, y
            else:
                first = False
            torch.cuda.current_stream().wait_stream(stream)
            nx.record_stream(torch.cuda.current_stream())
            ny.record_stream(torch.cuda.current_stream())
            x = nx
            y = ny
        yield x, y
