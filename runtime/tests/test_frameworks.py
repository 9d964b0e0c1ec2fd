"""Tensors to and from PyTorch and CuPy while the producer's stream is busy. Needs a GPU."""

import faulthandler
import gc
from concurrent.futures import ThreadPoolExecutor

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


@pytest.mark.parametrize("take", [cupy.from_dlpack, torch.from_dlpack])
def test_dropping_an_export_lets_a_python_callback_run(take):
    faulthandler.dump_traceback_later(60, exit=True)
    array = take(rt.from_dlpack(torch.ones(SIZE, device="cuda"), stream=rt.Stream()))
    other, calls = cupy.cuda.Stream(non_blocking=True), []
    stall(rt.Stream(handle=other.ptr))
    other.launch_host_func(calls.append, 1)
    del array
    assert calls == [1]
    faulthandler.cancel_dump_traceback_later()


def on_another_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def use_and_drop(exports):
    buffer = rt.Buffer(SIZE, "float32", stream=rt.Stream())
    buffer.copy_from(SEVENS)
    assert buffer.to_bytes(stream=rt.Stream()) == SEVENS
    buffer.stream.record().synchronize()
    exports.clear()
    del buffer
    rt.trim_pool()


def some_exports():
    stream = rt.Stream()
    takers = (torch.from_dlpack, cupy.from_dlpack, cupy.asarray)
    exports = [take(rt.Buffer(SIZE, "float32", stream=stream)) for take in takers]
    return [*exports, cupy.from_dlpack(rt.from_dlpack(torch.ones(1, device="cuda"), stream=stream))]


@pytest.mark.parametrize("run", [lambda function: function(), on_another_thread])
@pytest.mark.parametrize("priority", [None, 0, -1])
def test_no_call_breaks_a_torch_capture(run, priority):
    graph, tensor, exports = (
        torch.cuda.CUDAGraph(),
        torch.zeros(SIZE, device="cuda"),
        some_exports(),
    )
    stream = None if priority is None else torch.cuda.Stream(priority=priority)
    with torch.cuda.graph(graph, stream=stream):
        tensor.fill_(7)
        run(lambda: use_and_drop(exports))
    graph.replay()
    assert tensor.cpu().numpy().tobytes() == SEVENS
    assert rt.used_bytes() == 0


@pytest.mark.parametrize("non_blocking", [False, True])
def test_no_call_breaks_a_cupy_capture(non_blocking):
    array, exports = cupy.zeros(SIZE, cupy.float32), some_exports()
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=non_blocking) as stream:
        stream.begin_capture()
        array.fill(7)
        use_and_drop(exports)
        stream.end_capture().launch()
        assert array.get().tobytes() == SEVENS


def test_no_call_breaks_a_cupy_capture_from_another_thread():
    array, exports = cupy.zeros(SIZE, cupy.float32), some_exports()
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        array.fill(7)
        on_another_thread(lambda: (use_and_drop(exports), rt.trim_pool()))
        stream.end_capture().launch()
        assert array.get().tobytes() == SEVENS


def test_our_work_can_be_part_of_a_torch_graph():
    graph, tensor = torch.cuda.CUDAGraph(), torch.ones(SIZE, device="cuda")
    with torch.cuda.graph(graph):
        stream = torch.cuda.current_stream()
        view = rt.from_dlpack(tensor, stream=stream)
        result = rt.Buffer(SIZE, torch.float32, stream=stream)
        result.copy_from(view)
    tensor.fill_(7)
    graph.replay()
    graph.replay()
    torch.cuda.synchronize()
    assert result.to_bytes() == SEVENS


@pytest.fixture
def only_known_captures():
    rt.expect_unseen_captures(False)
    yield
    rt.expect_unseen_captures()


@pytest.mark.usefixtures("only_known_captures")
def test_dropping_an_export_does_not_wait_if_all_captures_are_known():
    tensor, other = torch.from_dlpack(busy_buffer()), rt.Stream()
    stall(other)
    del tensor
    assert not other.is_done()


@pytest.mark.usefixtures("only_known_captures")
def test_the_frameworks_captures_are_known():
    test_no_call_breaks_a_torch_capture(on_another_thread, -1)
    test_no_call_breaks_a_cupy_capture(non_blocking=True)


@pytest.mark.parametrize("side", [False, True])
def test_cupy_is_held_back_until_we_are_done(side):
    ours = rt.Stream()
    out = rt.Buffer(SIZE, "float32", stream=ours)
    with cupy.cuda.Stream(non_blocking=True) if side else cupy.cuda.Stream.null:
        array = cupy.zeros(SIZE, cupy.float32)
        array += 7
        view = rt.from_cuda_array_interface(array, stream=ours)
        stall(ours)
        out.copy_from(view)
        array += 7
        assert not ours.is_done()
    assert out.to_bytes() == SEVENS


def test_a_view_outlives_the_stream_that_cupy_named():
    with cupy.cuda.Stream(non_blocking=True):
        view = rt.from_cuda_array_interface(cupy.ones(SIZE, cupy.float32), stream=rt.Stream())
    gc.collect()
    view.zero()
    assert view.to_bytes() == bytes(4 * SIZE)


def test_the_frameworks_streams_and_dtypes_are_taken():
    side, theirs = torch.cuda.Stream(), cupy.cuda.Stream()
    for stream, handle in [
        (side, side.cuda_stream),
        (torch.cuda.default_stream(), 0),
        (theirs, theirs.ptr),
        (cupy.cuda.Stream.null, 0),
    ]:
        assert rt.Buffer(1, stream=stream).stream == rt.Stream(handle=handle)
        assert busy_buffer().to_bytes(stream=stream) == SEVENS
    for dtype in (torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2, torch.bool):
        assert torch.from_dlpack(rt.Buffer(4, dtype, stream=side)).dtype == dtype
    assert rt.Buffer(4, cupy.float16, stream=theirs).dtype == "float16"


def test_copies_go_to_the_device_and_to_the_cpu():
    assert np.from_dlpack(busy_buffer(), device="cpu").tobytes() == SEVENS
    for take in (torch.from_dlpack, cupy.from_dlpack):
        buffer = busy_buffer()
        copy = cupy.asarray(take(buffer, copy=True))
        buffer.zero()
        assert copy.get().tobytes() == SEVENS
    uploaded = rt.from_dlpack(torch.full((SIZE,), 7.0), stream=rt.Stream(), copy=True)
    assert uploaded.to_bytes() == SEVENS


def test_pinned_tensors_cross_in_place():
    tensor, source = torch.zeros(SIZE).pin_memory(), busy_buffer()
    view = rt.from_dlpack(tensor, stream=rt.Stream())
    assert (view.pinned, view.ptr) == (True, tensor.data_ptr())
    view.copy_from(source)
    back = torch.from_dlpack(view)
    assert (back.data_ptr(), back.numpy().tobytes()) == (tensor.data_ptr(), SEVENS)


@pytest.mark.parametrize("make_stream", [torch.cuda.Stream, torch.cuda.default_stream])
def test_trimming_gives_the_memory_to_the_frameworks(make_stream):
    size, side = 8 << 30, make_stream()
    buffer = rt.Buffer(size, stream=side)
    free = torch.cuda.mem_get_info()[0]
    stall(buffer.stream)
    del buffer
    rt.trim_pool()
    assert rt.reserved_bytes() < size
    assert torch.cuda.mem_get_info()[0] >= free + size / 2  # Other processes come and go.
