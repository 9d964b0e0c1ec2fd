import cupy as cp
import rmm
from rmm.pylibrmm.stream import Stream
def f(data):
    a, b = Stream(), Stream()
    buf = rmm.DeviceBuffer.to_device(data, stream=a)  # EXPECT: any
    return buf.copy_to_host(stream=b)  # EXPECT: any
