"""How each operation is spelled over the driver API and over the runtime library."""

from abc import ABC, abstractmethod

from .hazards import SIZE, Access, Buffer, Kind, Memory, Stream
from .program import Resource

DEFAULT_HANDLES = {Kind.LEGACY: "CU_STREAM_LEGACY", Kind.PER_THREAD: "CU_STREAM_PER_THREAD"}
FLAGS = {Kind.BLOCKING: "CU_STREAM_DEFAULT", Kind.NON_BLOCKING: "CU_STREAM_NON_BLOCKING"}


def offset(access: Access) -> str:
    return " + ".join(filter(None, [str(access.start or ""), access.shift])) or "0"


def plus(base: str, access: Access, scale: str = "") -> str:
    if offset(access) == "0":
        return base
    return f"{base} + ({offset(access)}){scale}" if scale else f"{base} + {offset(access)}"


class Dialect(ABC):
    """Streams and events are given as C++ expressions."""

    stream_type: str

    @abstractmethod
    def stream(self, stream: Stream, spell_zero: bool) -> list[Resource]: ...
    @abstractmethod
    def event(self, name: str) -> Resource: ...
    @abstractmethod
    def buffer(self, buffer: Buffer, maker: str, freer: str | None) -> Resource: ...
    @abstractmethod
    def handle(self, stream: str) -> str: ...
    @abstractmethod
    def pointer(self, access: Access, stream: str | None) -> str: ...
    @abstractmethod
    def fill(self, to: Access, value: int, stream: str) -> str: ...
    @abstractmethod
    def copy(self, to: Access, source: Access, stream: str) -> str: ...
    @abstractmethod
    def record(self, event: str, stream: str) -> str: ...
    @abstractmethod
    def wait(self, stream: str, event: str) -> str: ...
    @abstractmethod
    def synchronize(self, name: str, is_event: bool = False) -> str: ...
    @abstractmethod
    def is_busy(self, name: str, is_event: bool = False) -> str: ...
    @abstractmethod
    def begin_capture(self, origin: str, mode: str) -> str: ...
    @abstractmethod
    def end_capture(self, origin: str) -> str: ...
    @abstractmethod
    def launch_graph(self, stream: str) -> str: ...

    def pageable(self, name: str) -> Resource:
        return Resource("Pageable", name)


class Driver(Dialect):
    stream_type = "CUstream"

    def stream(self, stream: Stream, spell_zero: bool) -> list[Resource]:
        name = stream.name
        if stream.kind in FLAGS:
            create = f"ok(cuStreamCreate(&{name}, {FLAGS[stream.kind]}));"
            return [Resource("CUstream", name, "", create, f"cuStreamDestroy({name});", True)]
        is_zero = spell_zero and stream.kind == Kind.LEGACY
        handle = "nullptr" if is_zero else DEFAULT_HANDLES[stream.kind]
        return [Resource("CUstream", name, f" = {handle}", is_handle=True)]

    def event(self, name: str) -> Resource:
        create = f"ok(cuEventCreate(&{name}, CU_EVENT_DISABLE_TIMING));"
        return Resource("CUevent", name, "", create, f"cuEventDestroy({name});", True)

    def buffer(self, buffer: Buffer, maker: str, freer: str | None) -> Resource:
        name, size = buffer.name, SIZE * 4
        if buffer.memory == Memory.PAGEABLE:
            return self.pageable(name)
        if buffer.memory == Memory.PINNED:
            create = f"ok(cuMemAllocHost((void **)&{name}, {size}));\n"
            create += f"for (int k = 0; k < {SIZE}; ++k) {name}[k] = k;"
            return Resource("int *", name, "", create, f"cuMemFreeHost({name});", True)
        create = f"ok(cuMemAlloc(&{name}, {size}));"
        if buffer.memory == Memory.POOL:
            create = f"ok(cuMemAllocAsync(&{name}, {size}, {maker}));"
        create += "\n" + self.fill(Access(buffer), 1, maker)
        destroy = f"cuMemFreeAsync({name}, {freer});" if freer else f"cuMemFree({name});"
        return Resource("CUdeviceptr", name, "", create, destroy, True)

    def handle(self, stream: str) -> str:
        return stream

    def pointer(self, access: Access, stream: str | None) -> str:
        name, memory = access.buffer.name, access.buffer.memory
        base = {Memory.PINNED: name, Memory.PAGEABLE: f"{name}.data"}.get(memory, f"ints({name})")
        return plus(base, access)

    def operand(self, access: Access) -> str:
        if access.buffer.is_host:
            return self.pointer(access, None)
        return plus(access.buffer.name, access, " * sizeof(int)")

    def fill(self, to: Access, value: int, stream: str) -> str:
        if value % 2:
            return f"ok(cuMemsetD32Async({self.operand(to)}, {value}, {to.count}, {stream}));"
        return f"ok(cuMemsetD8Async({self.operand(to)}, {value}, {to.count * 4}, {stream}));"

    def copy(self, to: Access, source: Access, stream: str) -> str:
        """An empty `stream` asks for the blocking call."""
        direction = "to".join("H" if side.buffer.is_host else "D" for side in (source, to))
        operands = f"{self.operand(to)}, {self.operand(source)}, {to.count * 4}"
        if not stream:
            return f"ok(cuMemcpy{direction}({operands}));"
        return f"ok(cuMemcpy{direction}Async({operands}, {stream}));"

    def record(self, event: str, stream: str) -> str:
        return f"ok(cuEventRecord({event}, {stream}));"

    def wait(self, stream: str, event: str) -> str:
        return f"ok(cuStreamWaitEvent({stream}, {event}, 0));"

    def synchronize(self, name: str, is_event: bool = False) -> str:
        return f"ok(cu{'Event' if is_event else 'Stream'}Synchronize({name}));"

    def is_busy(self, name: str, is_event: bool = False) -> str:
        return f"cu{'Event' if is_event else 'Stream'}Query({name}) == CUDA_ERROR_NOT_READY"

    def begin_capture(self, origin: str, mode: str) -> str:
        return f"ok(cuStreamBeginCapture({origin}, CU_STREAM_CAPTURE_MODE_{mode}));"

    def end_capture(self, origin: str) -> str:
        return (
            f"CUgraph graph;\nok(cuStreamEndCapture({origin}, &graph));\nCUgraphExec exec;\n"
            "ok(cuGraphInstantiateWithFlags(&exec, graph, 0));\nok(cuGraphDestroy(graph));"
        )

    def launch_graph(self, stream: str) -> str:
        return f"ok(cuGraphLaunch(exec, {stream}));"


class Runtime(Dialect):
    stream_type = "rt::StreamView"
    context = Resource("rt::Context", "context", " = rt::Context::primary(0)")
    resources = (
        context,
        Resource("rt::MemoryResource", "pool", "{context}"),
        Resource("rt::MemoryResource", "plain", " = rt::MemoryResource::plain(context)"),
    )

    def stream(self, stream: Stream, spell_zero: bool) -> list[Resource]:
        if stream.kind == Kind.NON_BLOCKING:
            return [Resource("rt::Stream", stream.name, "{context}")]
        factory = "perThread()"
        if stream.kind == Kind.LEGACY:
            factory = "fromInteger(0)" if spell_zero else "legacy()"
        initializer = f" = rt::StreamView::{factory}"
        return [Resource("rt::StreamView", stream.name, initializer, is_handle=True)]

    def event(self, name: str) -> Resource:
        return Resource("rt::Event", name, "{context}")

    def buffer(self, buffer: Buffer, maker: str, freer: str | None) -> Resource:
        name = buffer.name
        if buffer.memory == Memory.PAGEABLE:
            return self.pageable(name)
        if buffer.memory == Memory.PINNED:
            create = f"for (int &element : {name}.host()) element = 3;"
            return Resource("rt::PinnedBuffer<int>", name, f"{{context, {SIZE}}}", create)
        source = "pool" if buffer.memory == Memory.POOL else "plain"
        create = self.fill(Access(buffer), 1, maker)
        return Resource("rt::DeviceBuffer<int>", name, f"{{{source}, {SIZE}, {maker}}}", create)

    def handle(self, stream: str) -> str:
        return f"{stream}.handle()"

    def whole_span(self, access: Access, stream: str | None) -> str:
        name = access.buffer.name
        if access.buffer.memory == Memory.PAGEABLE:
            return f"rt::hostSpan({name}.data)"
        if access.is_tracked:
            return f"{name}.useOn({stream})" if stream else f"{name}.host()"
        if not access.buffer.is_host:
            return f"{name}.span()"
        if stream:
            return f"rt::PinnedSpan<int>({name}.hostWithoutWaiting().data(), {SIZE})"
        return f"{name}.hostWithoutWaiting()"

    def span(self, access: Access, stream: str) -> str:
        whole = self.whole_span(access, stream)
        if access.count == SIZE:
            return whole
        return f"{whole}.subspan({offset(access)}, {access.count})"

    def pointer(self, access: Access, stream: str | None) -> str:
        return plus(f"{self.whole_span(access, stream)}.data()", access)

    def fill(self, to: Access, value: int, stream: str) -> str:
        return f"rt::fillAsync({self.span(to, stream)}, {value}, {stream});"

    def copy(self, to: Access, source: Access, stream: str) -> str:
        return f"rt::copyAsync({self.span(to, stream)}, {self.span(source, stream)}, {stream});"

    def record(self, event: str, stream: str) -> str:
        return f"{stream}.record({event});"

    def wait(self, stream: str, event: str) -> str:
        return f"{stream}.wait({event});"

    def synchronize(self, name: str, is_event: bool = False) -> str:
        return f"{name}.synchronize();"

    def is_busy(self, name: str, is_event: bool = False) -> str:
        return f"!{name}.isDone()"

    def begin_capture(self, origin: str, mode: str) -> str:
        return f"rt::Capture capture({origin});"

    def end_capture(self, origin: str) -> str:
        return "const rt::GraphExec exec = capture.end().instantiate();"

    def launch_graph(self, stream: str) -> str:
        return f"exec.launch({stream});"
