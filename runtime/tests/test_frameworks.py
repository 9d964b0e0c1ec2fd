"""Tensors to and from PyTorch and CuPy while the producer's stream is busy. Needs a GPU."""

import gc

import numpy as np
import pytest
import streamtidy_rt as rt

torch = pytest.importorskip("torch")
cupy = pytest.importorskip("cupy")

SIZE = 1024
SEVENS = np.full(SIZE, 7, np.float32).tobytes()


def stall(stream):
    """Keep a stream busy for about a tenth of a second."""
    with torch.cuda.stream(torch.cuda.get_stream_from_external(stream.handle)):
        torch.cuda._sleep(200_000_000)


@pytest.fixture(autouse=True, scope="module")
def load_kernels():
    """Loading a kernel waits for the device, which would hide a missing handshake."""
    stall(rt.Stream())
    torch.zeros(SIZE, device="cuda").fill_(7).clone()
    array = cupy.zeros(SIZE, cupy.float32)
    array.fill(7)
    array.copy()
    torch.cuda.synchronize()


@pytest.fixture(params=["default", "side"])
def busy_torch(request):
    """A tensor that becomes sevens only once its stream, the current one, catches up."""
    side = request.param == "side"
    with torch.cuda.stream(torch.cuda.Stream() if side else torch.cuda.default_stream()):
        stream = rt.Stream(handle=torch.cuda.current_stream().cuda_stream)
        tensor = torch.zeros(SIZE, device="cuda")
        torch.cuda.synchronize()
        stall(stream)
        yield tensor.fill_(7), stream
    torch.cuda.synchronize()


@pytest.fixture(params=["default", "side"])
def busy_cupy(request):
    side = request.param == "side"
    with cupy.cuda.Stream(non_blocking=True) if side else cupy.cuda.Stream.null as current:
        stream = rt.Stream(handle=current.ptr)
        array = cupy.zeros(SIZE, cupy.float32)
        torch.cuda.synchronize()
        stall(stream)
        array.fill(7)
        yield array, stream
    torch.cuda.synchronize()


def busy_buffer():
    stream = rt.Stream()
    sevens, buffer = (rt.Buffer((SIZE,), "float32", stream=stream) for _ in range(2))
    sevens.copy_from(SEVENS)
    buffer.copy_from(bytes(4 * SIZE))
    stall(stream)
    buffer.copy_from(sevens)
    return buffer


def test_without_a_handshake_the_data_is_stale(busy_torch):
    """The control: the tests below would fail if the bridge ordered nothing."""
    tensor, _ = busy_torch
    ours = rt.Stream()
    view = rt.from_cuda_array_interface(tensor, stream=ours, producer_stream=ours)
    assert view.to_bytes() == bytes(4 * SIZE)


@pytest.mark.parametrize("handle", [None, 0, 1, 2])
def test_from_torch_by_dlpack(busy_torch, handle):
    tensor, producer = busy_torch
    view = rt.from_dlpack(tensor, stream=rt.Stream(handle=handle))
    assert not producer.is_done()
    assert view.ptr == tensor.data_ptr()
    assert view.to_bytes() == SEVENS


def test_from_torch_by_array_interface(busy_torch):
    tensor, producer = busy_torch
    if tensor.__cuda_array_interface__["version"] < 3:
        with pytest.raises(rt.BridgeError, match="torch.Tensor") as refusal:
            rt.from_cuda_array_interface(tensor, stream=rt.Stream())
        assert torch.__version__ in str(refusal.value)
    view = rt.from_cuda_array_interface(tensor, stream=rt.Stream(), producer_stream=producer)
    assert not producer.is_done()
    assert view.to_bytes() == SEVENS


@pytest.mark.parametrize("take", [rt.from_dlpack, rt.from_cuda_array_interface])
@pytest.mark.parametrize("handle", [None, 0, 2])
def test_from_cupy(busy_cupy, take, handle):
    array, producer = busy_cupy
    view = take(array, stream=rt.Stream(handle=handle))
    assert not producer.is_done()
    assert view.ptr == array.data.ptr
    assert view.to_bytes() == SEVENS


@pytest.mark.parametrize("side", [False, True])
def test_to_torch_by_dlpack(side):
    with torch.cuda.stream(torch.cuda.Stream() if side else torch.cuda.default_stream()):
        buffer = busy_buffer()
        tensor = torch.from_dlpack(buffer)
        assert not buffer.stream.is_done()
        assert tensor.data_ptr() == buffer.ptr
        del buffer
        assert tensor.cpu().numpy().tobytes() == SEVENS


def test_to_torch_by_array_interface():
    buffer = busy_buffer()
    # PyTorch need not honour the interface's stream, so its own is ordered by hand.
    buffer.use_on(rt.Stream(handle=torch.cuda.current_stream().cuda_stream))
    tensor = torch.as_tensor(buffer, device="cuda")
    assert tensor.data_ptr() == buffer.ptr
    assert tensor.cpu().numpy().tobytes() == SEVENS


@pytest.mark.parametrize("take", [cupy.from_dlpack, cupy.asarray])
@pytest.mark.parametrize("side", [False, True])
def test_to_cupy(take, side):
    with cupy.cuda.Stream(non_blocking=True) if side else cupy.cuda.Stream.null:
        buffer = busy_buffer()
        assert not buffer.stream.is_done()
        array = take(buffer)
        assert array.data.ptr == buffer.ptr
        del buffer
        assert array.get().tobytes() == SEVENS


def test_our_free_follows_a_consumer_whose_stream_is_gone():
    buffer = busy_buffer()
    home = buffer.stream
    with cupy.cuda.Stream(non_blocking=True) as consumer:
        array = cupy.from_dlpack(buffer)
        stall(rt.Stream(handle=consumer.ptr))
        result = array.copy()
    del consumer
    gc.collect()
    del array, buffer
    reused = [rt.Buffer((SIZE,), "float32", stream=home) for _ in range(4)]
    for block in reused:
        block.zero()
    torch.cuda.synchronize()
    assert result.get().tobytes() == SEVENS


def test_torch_reuses_its_memory_only_after_our_work():
    ours = rt.Stream()
    result = rt.Buffer((SIZE,), "float32", stream=ours)
    view = rt.from_dlpack(torch.empty(SIZE, device="cuda").fill_(7), stream=ours)
    address = view.ptr
    stall(ours)
    result.copy_from(view)
    del view
    assert torch.zeros(SIZE, device="cuda").data_ptr() == address
    assert result.to_bytes() == SEVENS


def test_dropping_a_buffer_spares_a_torch_capture():
    buffer, graph = busy_buffer(), torch.cuda.CUDAGraph()
    tensor = torch.zeros(SIZE, device="cuda")
    with torch.cuda.graph(graph):
        tensor.fill_(7)
        del buffer
    graph.replay()
    assert tensor.cpu().numpy().tobytes() == SEVENS


@pytest.mark.parametrize("dtype", ["float16", "int64", "complex64", "bool"])
def test_strided_views_go_from_one_framework_to_the_other(dtype):
    tensor = torch.arange(24, device="cuda").to(getattr(torch, dtype)).view(4, 6).t()[1:, ::2]
    view = rt.from_dlpack(tensor, stream=rt.Stream())
    assert (view.dtype, view.shape, view.strides) == (dtype, (5, 2), (1, 12))
    for array in (cupy.from_dlpack(view), cupy.asarray(view)):
        np.testing.assert_array_equal(array.get(), tensor.cpu().numpy())

    flipped = cupy.arange(8).astype(dtype)[::-2]
    view = rt.from_cuda_array_interface(flipped, stream=rt.Stream())
    assert view.strides == (-2,)
    np.testing.assert_array_equal(cupy.asarray(view).get(), flipped.get())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float8_e4m3fn])
def test_types_that_numpy_lacks_pass_through(dtype):
    tensor = torch.ones(4, device="cuda").to(dtype)
    back = torch.from_dlpack(rt.from_dlpack(tensor, stream=rt.Stream()))
    assert (back.dtype, back.data_ptr()) == (dtype, tensor.data_ptr())


def test_refusals_name_the_framework():
    with pytest.raises(rt.BridgeError, match="torch.Tensor .* move the tensor to a CUDA device"):
        rt.from_dlpack(torch.ones(1), stream=rt.Stream())
    with pytest.raises(rt.BridgeError, match="torch.Tensor .* refused the export .*detach"):
        rt.from_dlpack(torch.ones(1, device="cuda", requires_grad=True), stream=rt.Stream())
