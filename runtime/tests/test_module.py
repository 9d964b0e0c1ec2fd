"""The Python module, on a GPU or on the simulated driver."""

import ctypes
import gc
import sys
import types
import weakref

import pytest
import streamtidy_rt as rt

DATA = bytes(range(24))


@pytest.fixture(autouse=True)
def no_race_or_leak():
    driver = ctypes.CDLL("libcuda.so.1")
    yield
    gc.collect()
    if hasattr(driver, "streamtidySimReportCount"):
        device_allocations = 4
        assert driver.streamtidySimReportCount() == 0
        assert driver.streamtidySimLiveCount(device_allocations) == 0


def pending_buffer():
    """A buffer whose contents are still on their way, on a stream of its own."""
    source = rt.Buffer((2, 3), "int32", stream=rt.Stream())
    source.copy_from(DATA)
    buffer = rt.Buffer((2, 3), "int32", stream=rt.Stream())
    buffer.copy_from(source)
    return buffer


class LegacyProducer:
    def __init__(self, buffer):
        self.buffer = buffer
        self.streams = []

    def __dlpack_device__(self):
        return self.buffer.__dlpack_device__()

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        return self.buffer.__dlpack__(stream=stream)


class ArrayProducer:
    __module__ = "kit.tensors"

    def __init__(self, buffer, **changes):
        self.buffer = buffer
        self.__cuda_array_interface__ = buffer.__cuda_array_interface__ | changes


@pytest.mark.parametrize("handle", [0, 1, 2])
def test_a_default_handle_is_wrapped_as_it_is(handle):
    stream = rt.Stream(handle=handle)
    assert stream.handle == handle
    assert stream.__cuda_stream__() == (0, handle)
    assert pending_buffer().to_bytes(stream=stream) == DATA
    stream.synchronize()
    assert stream.is_done()


def test_no_handle_takes_a_pooled_stream():
    first, second = rt.Stream(), rt.Stream(handle=None)
    assert min(first.handle, second.handle) > 2
    assert first != second
    assert {first, rt.Stream(handle=first.handle)} == {first}


def test_wait_orders_streams():
    buffer, later = pending_buffer(), rt.Stream()
    later.wait(buffer.stream)
    unordered = ArrayProducer(buffer, stream=None)
    assert rt.from_cuda_array_interface(unordered, stream=later).to_bytes() == DATA


def test_bad_arguments_are_named():
    stream = rt.Stream()
    with pytest.raises(TypeError):
        rt.Stream(handle=-1)
    with pytest.raises(rt.CudaError, match="cuDeviceGet.*CUDA_ERROR_INVALID_DEVICE"):
        rt.Stream(device=9999)
    with pytest.raises(ValueError, match="unknown dtype 'float'"):
        rt.Buffer((1,), "float", stream=stream)
    with pytest.raises(ValueError, match="negative"):
        rt.Buffer((-1,), stream=stream)
    with pytest.raises(ValueError, match="has 3 bytes and the source 24"):
        rt.Buffer((3,), stream=stream).copy_from(DATA)
    with pytest.raises(ValueError, match="another shape"):
        rt.Buffer((24,), stream=stream).copy_from(pending_buffer())
    with pytest.raises(rt.CudaError, match="CUDA_ERROR_OUT_OF_MEMORY"):
        rt.Buffer((1 << 50,), stream=stream)


def test_a_buffer_describes_itself_and_moves_between_streams():
    buffer = pending_buffer()
    assert (buffer.shape, buffer.strides) == ((2, 3), (3, 1))
    assert (buffer.dtype, buffer.nbytes, buffer.readonly) == ("int32", 24, False)
    buffer.copy_from(buffer)
    assert buffer.to_bytes(stream=rt.Stream()) == DATA
    buffer.zero(stream=rt.Stream())
    assert buffer.to_bytes() == bytes(24)


@pytest.mark.parametrize("shape", [(), (0, 3)])
def test_scalars_and_empty_buffers_cross(shape):
    buffer = rt.Buffer(shape, stream=rt.Stream())
    assert rt.from_dlpack(buffer, stream=rt.Stream()).shape == shape
    assert rt.from_cuda_array_interface(buffer, stream=rt.Stream()).shape == shape


@pytest.mark.parametrize("take", [rt.from_dlpack, rt.from_cuda_array_interface])
@pytest.mark.parametrize("handle", [None, 0, 2])
def test_a_view_is_ordered_and_keeps_the_memory(take, handle):
    buffer = pending_buffer()
    view = take(buffer, stream=rt.Stream(handle=handle))
    assert view.ptr == buffer.ptr
    del buffer
    assert view.to_bytes() == DATA


def test_a_legacy_producer_is_never_given_stream_zero():
    producer = LegacyProducer(pending_buffer())
    assert rt.from_dlpack(producer, stream=rt.Stream(handle=0)).to_bytes() == DATA
    assert producer.streams == [1]


def test_the_consumer_chooses_the_capsule():
    buffer = pending_buffer()
    assert '"dltensor"' in repr(buffer.__dlpack__())
    assert '"dltensor"' in repr(buffer.__dlpack__(max_version=(0, 8), stream=-1))
    assert '"dltensor_versioned"' in repr(buffer.__dlpack__(max_version=(7, 0)))
    for refused in ({"stream": 0}, {"copy": True}, {"dl_device": (1, 0)}):
        with pytest.raises(BufferError):
            buffer.__dlpack__(**refused)


def test_dlpack_refusals():
    stream = rt.Stream()
    with pytest.raises(rt.BridgeError, match="builtins.list .* has no __dlpack__"):
        rt.from_dlpack([], stream=stream)

    producer = LegacyProducer(pending_buffer())
    capsule = producer.buffer.__dlpack__(stream=stream.handle)
    producer.__dlpack__ = lambda **_: capsule
    rt.from_dlpack(producer, stream=stream)
    with pytest.raises(rt.BridgeError, match="no unused DLPack capsule"):
        rt.from_dlpack(producer, stream=stream)

    producer.__dlpack__ = lambda **_: 1 / 0
    with pytest.raises(rt.BridgeError, match=r"refused the export \(ZeroDivisionError"):
        rt.from_dlpack(producer, stream=stream)

    producer.__dlpack_device__ = lambda: (1, 0)
    with pytest.raises(rt.BridgeError, match="move the tensor to a CUDA device"):
        rt.from_dlpack(producer, stream=stream)


@pytest.mark.parametrize("version", ["0.1", "999.0"])
def test_the_protocol_version_decides_and_not_the_frameworks(monkeypatch, version):
    monkeypatch.setitem(sys.modules, "kit", types.SimpleNamespace(__version__=version))
    buffer = pending_buffer()
    old = ArrayProducer(buffer, version=2, stream=None)
    named = rf"kit.tensors.ArrayProducer \(version {version}\) exports .* version 2.*; pass"
    with pytest.raises(rt.BridgeError, match=named):
        rt.from_cuda_array_interface(old, stream=rt.Stream())
    view = rt.from_cuda_array_interface(old, stream=rt.Stream(), producer_stream=buffer.stream)
    assert view.to_bytes() == DATA


@pytest.mark.parametrize("key", ["version", "data", "typestr", "shape", "strides", "stream"])
def test_a_malformed_array_interface_names_the_field(key):
    producer = ArrayProducer(pending_buffer(), **{key: 1.5})
    with pytest.raises(rt.BridgeError, match=f"no valid '{key}'"):
        rt.from_cuda_array_interface(producer, stream=rt.Stream())


def test_a_view_keeps_its_producer_and_its_limits():
    buffer = pending_buffer()
    producer = ArrayProducer(buffer, data=(buffer.ptr, True), strides=(4, 8))
    view = rt.from_cuda_array_interface(producer, stream=rt.Stream())
    alive = weakref.ref(producer)
    del producer
    assert alive() is not None
    assert view.strides == (1, 2)
    with pytest.raises(rt.CudaError, match="read-only"):
        view.zero()
    with pytest.raises(rt.CudaError, match="not contiguous"):
        view.to_bytes()
    del view
    assert alive() is None


def test_bfloat16_crosses_only_through_dlpack():
    buffer = rt.Buffer((4,), "bfloat16", stream=rt.Stream())
    assert not hasattr(buffer, "__cuda_array_interface__")
    assert rt.from_dlpack(buffer, stream=rt.Stream()).dtype == "bfloat16"
