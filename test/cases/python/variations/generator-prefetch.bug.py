import torch
class Loader:
    def __init__(self, loader):
        self.loader = loader
    def __iter__(self):
        stream = torch.cuda.Stream()
        first = True
        for nx, ny in self.loader:
            with torch.cuda.stream(stream):
                nx = nx.cuda(non_blocking=True)  # EXPECT: any
                ny = ny.cuda(non_blocking=True)  # EXPECT: any
            if not first:
                yield x, y  # EXPECT: any
            else:
                first = False
            torch.cuda.current_stream().wait_stream(stream)
            x = nx  # EXPECT: any
            y = ny  # EXPECT: any
        yield x, y
