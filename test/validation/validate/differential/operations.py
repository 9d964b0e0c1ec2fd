"""Random single operations, each after the waits that it needs."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from .dialects import FLAGS, Dialect, Driver, Runtime
from .hazards import SIZE, Access, Buffer, Hazards, Kind, Memory, Pending, Stream
from .program import Branch, Line, Statement

CONDITIONS = ("a", "b", "c", "!a", "!b", "a && b", "b || c", "a != c", "n > 1", "n == 0")
EVENTS = ("e0", "e1", "e2")
RANGES = ((0, 16), (0, 16), (0, 8), (8, 8), (4, 8), (0, 4), (4, 4), (8, 4), (12, 4), (6, 4))
LEGACY = Stream("CU_STREAM_LEGACY", Kind.LEGACY)
CALLBACK_CALLS = (
    "okInCallback(cuCtxSynchronize());",
    "okInCallback(cuStreamSynchronize(CU_STREAM_PER_THREAD));",
    "CUevent e; CUresult r = cuEventCreate(&e, 0); okInCallback(r); if (!r) cuEventDestroy(e);",
)

Spelling = Callable[[list[Access], str], str]


class Operations:
    def __init__(self, random: Random, uses_runtime: bool) -> None:
        self.random = random
        self.uses_runtime = uses_runtime
        self.dialect: Dialect = Runtime() if uses_runtime else Driver()
        self.tracking = random.choice([0, 0.5, 1, 1]) if uses_runtime else 0
        self.streams: list[Stream] = []
        self.buffers: list[Buffer] = []
        self.hazards = Hazards([])
        self.log: list[tuple[Access, Stream | None]] = []  # Every access so far.

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, buffers: list[Buffer], is_write: bool, count: int = 0) -> Access:
        buffer = self.random.choice(buffers)
        start, count = self.random.choice([r for r in RANGES if count in (0, r[1])])
        is_tracked = buffer.memory != Memory.PAGEABLE and self.chance(self.tracking)
        return Access(buffer, start, count, is_write, is_tracked)

    def of(self, *memories: Memory) -> list[Buffer]:
        return [buffer for buffer in self.buffers if buffer.memory in memories]

    def choose_work(self, allow_pageable: bool = True) -> tuple[list[Access], Spelling]:
        """Something that a stream can do: its accesses, and how to spell it."""
        dialect, value = self.dialect, self.random.randrange(2, 100)
        device = self.of(Memory.DEVICE, Memory.POOL)
        to = self.pick(device, True)
        others = [buffer for buffer in device if buffer != to.buffer]
        host = self.of(Memory.PINNED, *[Memory.PAGEABLE] * allow_pageable)

        def launch(kernel: str, threads: int, stream: str, *arguments: object) -> str:
            listed = ", ".join(map(str, arguments))
            return f"LAUNCH({kernel}, {threads}, {dialect.handle(stream)}, {listed});"

        def copy(x: list[Access], stream: str) -> str:
            return dialect.copy(x[0], x[1], stream)

        def bump(x: list[Access], stream: str) -> str:
            base = dialect.pointer(replace(x[0], start=0, shift=""), stream)
            return launch("bump", SIZE, stream, base, x[0].shift or x[0].start, x[0].count)

        def add(x: list[Access], stream: str) -> str:
            return launch("add", x[0].count, stream, *(dialect.pointer(y, stream) for y in x))

        def iota(x: list[Access], stream: str) -> str:
            return launch("iota", SIZE, stream, dialect.pointer(x[0], stream), x[0].count, value)

        def callback(x: list[Access], stream: str) -> str:
            cell = dialect.pointer(x[0], stream)
            return f"ok(cuLaunchHostFunc({dialect.handle(stream)}, increment, {cell}));"

        choices: list[tuple[list[Access], Spelling]] = [
            ([to], lambda x, stream: dialect.fill(x[0], value, stream)),
            ([to], iota),
            ([to], bump),
        ]
        if others:
            choices += [([to, self.pick(others, False, to.count)], spell) for spell in (copy, add)]
        if host:
            choices += [([to, self.pick(host, False, to.count)], copy)]
            choices += [([self.pick(host, True, to.count), replace(to, is_write=False)], copy)] * 2
        if self.of(Memory.PINNED) and self.chance(0.3):
            choices += [([replace(self.pick(self.of(Memory.PINNED), True), count=1)], callback)]
        return self.random.choice(choices)

    def enqueue(self) -> list[Statement]:
        stream = self.random.choice(self.streams)
        accesses, spell = self.choose_work()
        statements = self.prepare(accesses, stream)
        untracked = spell([replace(access, is_tracked=False) for access in accesses], stream.name)
        text = spell(accesses, stream.name)
        faults = [untracked] if untracked != text else []
        if not self.uses_runtime and stream.kind in FLAGS and self.chance(0.1):
            faults.append(f"cuStreamDestroy({stream.name});\n{text}")
        statements.append(Line(text, tuple(faults)))
        self.note(accesses, stream)
        if self.chance(0.3):
            event = self.random.choice(EVENTS)
            record = self.dialect.record(event, stream.name)
            too_late = () if self.uses_runtime else (f"cuEventDestroy({event});\n{record}",)
            statements.append(Line(record, too_late))
            self.hazards.record(event, stream)
        return statements

    def callback(self) -> list[Statement]:
        """A host function that touches no buffer, and by mistake calls the driver."""
        stream = self.dialect.handle(self.random.choice(self.streams).name)

        def spell(body: str) -> str:
            return f"ok(cuLaunchHostFunc({stream}, [](void *) {{ {body} }}, nullptr));"

        return [Line(spell("okInCallback(CUDA_SUCCESS);"), tuple(map(spell, CALLBACK_CALLS)))]

    def blocking_copy(self) -> list[Statement]:
        """A copy without `Async`, which runs in the legacy stream."""
        device = self.pick(self.of(Memory.DEVICE, Memory.POOL), self.chance(0.5))
        others = [buffer for buffer in self.buffers if buffer != device.buffer]
        if self.uses_runtime or not others:
            return self.enqueue()
        other = self.pick(others, not device.is_write, device.count)
        to, source = (device, other) if device.is_write else (other, device)
        statements = self.prepare([to, source], LEGACY)
        if not (to.buffer.is_host or source.buffer.memory == Memory.PINNED):
            self.note([to, source], LEGACY)
        return [*statements, Line(self.dialect.copy(to, source, ""))]

    def host_access(self) -> list[Statement]:
        buffers = self.of(Memory.PINNED, Memory.PAGEABLE)
        if not buffers:
            return self.enqueue()
        access = self.pick(buffers, self.chance(0.4))
        if self.chance(0.5):
            access = replace(access, start=access.start + access.count - 1, count=1)
        return [*self.prepare([access], None), self.host_line(access)]

    def host_line(self, access: Access) -> Line:
        def spell(access: Access) -> str:
            cell = self.dialect.pointer(access, None) + (" + k" if access.count > 1 else "")
            loop = f"for (int k = 0; k < {access.count}; ++k) " if access.count > 1 else ""
            return loop + (f"put({cell}, 5);" if access.is_write else f"observe(get({cell}));")

        faults = (spell(replace(access, is_tracked=False)),) if access.is_tracked else ()
        return Line(spell(access), faults)

    def note(self, accesses: list[Access], stream: Stream) -> None:
        for access in accesses:
            self.hazards.add(access, stream)

    def prepare(self, accesses: list[Access], stream: Stream | None) -> list[Statement]:
        """The waits that make these accesses safe on `stream`, or on the host."""
        statements = []
        for access in accesses:
            self.log.append((access, stream))
            while work := self.hazards.first_against(access, stream):
                statements.append(self.order(work, stream))
        return statements

    def order(self, work: Pending, later: Stream | None) -> Statement:
        pending = self.hazards.pending
        use_event = bool(work.event) and self.chance(0.8)
        if use_event:
            covered = [other for other in pending if other.event == work.event]
        else:
            covered = [other for other in pending if work.stream in other.followers]
        is_guarded = bool(work.guard) and self.chance(0.6)
        if is_guarded:
            covered = [other for other in covered if other.guard == work.guard]
        if later is None or self.chance(0.25):
            self.hazards.settle(covered, None)
            line = self.host_wait(work, use_event)
        else:
            self.hazards.settle(covered, later)
            line = self.stream_wait(work, later, use_event)
        line = replace(line, faults=(*line.faults, "", self.conditional(line.text)))
        return Branch(work.guard, (line,)) if is_guarded else line

    def conditional(self, text: str) -> str:
        return f"if ({self.random.choice(CONDITIONS)}) {{\n{text}\n}}"

    def another(self, stream: Stream) -> str:
        return self.random.choice([other.name for other in self.streams if other != stream])

    def host_wait(self, work: Pending, use_event: bool) -> Line:
        dialect = self.dialect
        name = work.event if use_event else work.stream.name
        wrong = self.random.choice(EVENTS) if use_event else self.another(work.stream)
        busy = dialect.is_busy(name, use_event)
        faults = (dialect.synchronize(wrong, use_event), f"(void)({busy});")
        if self.chance(0.1):
            return Line("ok(cuCtxSynchronize());", faults)
        if self.chance(0.2):
            return Line(f"while ({busy}) {{\n}}", faults)
        if self.chance(0.1):
            return Line(f"if ({busy})\n  {dialect.synchronize(name, use_event)}", faults)
        return Line(dialect.synchronize(name, use_event), faults)

    def stream_wait(self, work: Pending, later: Stream, use_event: bool) -> Line:
        dialect, earlier = self.dialect, work.stream.name
        event = work.event if use_event else self.random.choice(EVENTS)
        wait = dialect.wait(later.name, event)
        wrong_waiter = dialect.wait(self.another(later), event)
        if use_event:
            return Line(wait, (wrong_waiter, dialect.wait(later.name, self.random.choice(EVENTS))))
        record = dialect.record(event, earlier)
        self.hazards.record(event, work.stream)
        faults = (
            f"{wait}\n{record}",
            f"{record}\n{wrong_waiter}",
            f"{dialect.record(event, self.another(work.stream))}\n{wait}",
            f"{dialect.record(event, later.name)}\n{dialect.wait(earlier, event)}",
            wait,
        )
        if self.uses_runtime and self.chance(0.5):
            return Line(dialect.wait(later.name, earlier), faults)
        if self.chance(0.15):
            via = self.random.choice(self.streams).name
            relay = [record, dialect.wait(via, event), dialect.record(event, via), wait]
            return Line("\n".join(relay), faults)
        return Line(f"{record}\n{wait}", faults)
