"""Builds a program that waits wherever it must, and then usually spoils one of its waits."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from .dialects import Runtime
from .hazards import SIZE, Access, Buffer, Hazards, Kind, Memory, Stream
from .library import library
from .operations import CONDITIONS, EVENTS, Operations
from .program import (
    Block,
    Body,
    Branch,
    Helper,
    Layout,
    Line,
    Program,
    Resource,
    Statement,
    children,
    rewrites,
)

RUNTIME_SHARE = 0.2
LIBRARY_SHARE = 0.08
SPOILED_SHARE = 0.78  # Some mistakes are harmless, so about half of all programs end up faulty.
DEEPEST = 2


class Generator(Operations):
    def __init__(self, random: Random, uses_runtime: bool) -> None:
        super().__init__(random, uses_runtime)
        self.resources: list[Resource] = list(Runtime.resources) if uses_runtime else []
        self.freers: dict[Buffer, Stream | None] = {}
        self.has_locals = False  # A helper could not name them.

    def program(self) -> Program:
        self.declare()
        body = self.sequence(self.random.randint(3, 7), 0) + self.epilogue()
        layout = self.random.choice([Layout.LOCALS, Layout.LOCALS, Layout.CLASS, Layout.HEAP])
        return Program(tuple(self.resources), body, layout, self.uses_runtime)

    def declare(self) -> None:
        kinds = [Kind.NON_BLOCKING] * 3 + [Kind.LEGACY, Kind.PER_THREAD]
        kinds += [] if self.uses_runtime else [Kind.BLOCKING] * 2
        for index, kind in enumerate(self.random.sample(kinds, self.random.randint(2, 4))):
            self.streams.append(Stream(f"s{index}", kind))
            self.resources += self.dialect.stream(self.streams[-1], self.chance(0.5))
        self.resources += map(self.dialect.event, (*EVENTS, "forked", "joined"))
        host = [("h", Memory.PINNED), ("p", Memory.PAGEABLE)]
        self.buffers += (Buffer(*entry) for entry in host if self.chance(0.55))
        for index in range(self.random.randint(1, 3)):
            self.buffers.append(self.device_buffer(f"d{index}"))
        self.resources += map(self.allocate, self.buffers)

    def device_buffer(self, name: str) -> Buffer:
        return Buffer(name, self.random.choice([Memory.DEVICE, Memory.POOL]))

    def allocate(self, buffer: Buffer) -> Resource:
        maker = self.random.choice(self.streams)
        freer = None
        if not buffer.is_host:
            self.note([Access(buffer, is_tracked=self.uses_runtime)], maker)
            if self.chance(0.8 if buffer.memory == Memory.POOL else 0.15):
                freer = self.random.choice(self.streams)
            if self.uses_runtime:
                freer = maker if buffer.memory == Memory.POOL else None
        self.freers[buffer] = freer
        return self.dialect.buffer(buffer, maker.name, freer.name if freer else None)

    def before_free(self, buffer: Buffer) -> list[Statement]:
        if buffer.memory == Memory.DEVICE and not self.freers[buffer]:
            return []  # The free itself waits.
        is_tracked = self.uses_runtime and buffer.memory != Memory.PAGEABLE
        return self.prepare([Access(buffer, is_tracked=is_tracked)], self.freers[buffer])

    def epilogue(self) -> Body:
        """Shows one buffer to the host, so that wrong data is noticed, and readies the frees."""
        statements: list[Statement] = []
        if hosts := self.of(Memory.PINNED, Memory.PAGEABLE):
            stream = self.random.choice(self.streams)
            source = self.pick(self.of(Memory.DEVICE, Memory.POOL), False, SIZE)
            to = self.pick(hosts, True, SIZE)
            statements += self.prepare([to, source], stream)
            statements.append(Line(self.dialect.copy(to, source, stream.name)))
            self.note([to, source], stream)
            read = replace(to, is_write=False)
            statements += [*self.prepare([read], None), self.host_line(read)]
        return (*statements, *(s for buffer in self.buffers for s in self.before_free(buffer)))

    def sequence(self, length: int, depth: int) -> Body:
        simple = [self.enqueue] * 18 + [self.host_access] * 6 + [self.blocking_copy] * 3
        simple.append(self.callback)
        nested: list[Callable[[int], list[Statement]]] = [self.branch, self.branch, self.loop]
        nested += [self.helper, self.helper, self.chunks, self.capture, self.temporary]
        statements: list[Statement] = []
        for _ in range(length):
            if depth < DEEPEST and self.chance(0.4 / (depth + 1)):
                statements += self.random.choice(nested)(depth + 1)
            else:
                statements += self.random.choice(simple)()
        return tuple(statements)

    def short(self, depth: int) -> Body:
        return self.sequence(self.random.randint(1, 3), depth)

    def branch(self, depth: int) -> list[Statement]:
        condition = self.random.choice(CONDITIONS)
        before = self.hazards.copy()
        body = self.short(depth)
        taken, self.hazards = self.hazards, before.copy()
        otherwise = self.short(depth) if self.chance(0.4) else ()
        self.hazards.merge(before, taken, (f"!({condition})", condition))
        return [Branch(condition, body, otherwise)]

    def loop(self, depth: int) -> list[Statement]:
        bound = self.random.choice(["2", "3", "n", "n", "20"])
        before, first = self.hazards.copy(), len(self.log)
        body = self.short(depth)
        for access, stream in self.log[first:]:  # The next iteration repeats these.
            if access.buffer in self.buffers:
                body += tuple(self.prepare([access], stream))
        if bound == "n":
            self.hazards.merge(before, before, ("n > 0", ""))
        return [Block(f"for (int j = 0; j < {bound}; ++j) {{", body, is_removable=True)]

    def helper(self, depth: int) -> list[Statement]:
        body = tuple(self.branch(depth)) if self.chance(0.3) else self.short(depth)
        if self.has_locals or self.chance(0.3):
            return [Block("[&] {", body, "}();", is_removable=True)]
        return [Helper(body)]

    def chunks(self, _depth: int) -> list[Statement]:
        """Chunk i of some buffers goes to stream i of a ring."""
        ring = self.random.sample(self.streams, self.random.randint(2, len(self.streams)))
        stream, statements, body = f"ring[i % {len(ring)}]", [], []
        touched: list[Access] = []
        for _ in range(self.random.randint(1, 2)):
            accesses, spell = self.choose_work(allow_pageable=False)
            touched += (Access(access.buffer, is_write=access.is_write) for access in accesses)

            def chunk(shift: str, accesses: list[Access] = accesses) -> list[Access]:
                return [Access(x.buffer, 0, min(x.count, 4), shift=shift) for x in accesses]

            faults = tuple(spell(chunk(shift), stream) for shift in ("", "2 * i", "i / 2 * 4"))
            body.append(Line(spell(chunk("4 * i"), stream), faults))
        for member in ring:
            statements += self.prepare(touched, member)
        for member in ring:
            self.note(touched, member)
        kind, names = self.dialect.stream_type, ", ".join(member.name for member in ring)
        storage = self.random.choice(
            [f"{kind} ring[]", f"std::vector<{kind}> ring", f"std::array<{kind}, {len(ring)}> ring"]
        )
        bound = self.random.choice(["4", "4", "n && i < 4"])
        loop = Block(f"for (int i = 0; i < {bound}; ++i) {{", tuple(body))
        return [*statements, Block(f"{{\n  {storage} = {{{names}}};", (loop,))]

    def temporary(self, depth: int) -> list[Statement]:
        buffer = self.device_buffer(f"t{len(self.freers)}")
        resource = self.allocate(buffer)
        outer, self.has_locals = self.has_locals, True
        self.buffers += [buffer, buffer]
        body = self.short(depth) + tuple(self.before_free(buffer))
        self.buffers, self.has_locals = self.buffers[:-2], outer
        head = f"{{\n{resource.type} {resource.name}{resource.initializer};\n"
        if self.uses_runtime:
            handler = "} catch (const rt::Error &e) { fatal(e.code()); }\n}"
            return [Block(f"{head}try {{\n{resource.create}", body, handler)]
        return [Block(head + resource.create, body, f"{resource.destroy}\n}}")]

    def capture(self, _depth: int) -> list[Statement]:
        capturable = [stream for stream in self.streams if stream.kind != Kind.LEGACY]
        members = self.random.sample(capturable, min(len(capturable), self.random.randint(1, 2)))
        origin, mode = members[0].name, self.random.choice(["GLOBAL", "THREAD_LOCAL", "RELAXED"])
        recorded, accesses = self.captured_work(members)
        staged: list[Access] = []
        if not self.uses_runtime and self.chance(0.75):
            to = self.pick(self.of(Memory.DEVICE, Memory.POOL), True)
            staged = [Access(Buffer("staged", Memory.PAGEABLE), 0, to.count, is_write=False)]
            recorded = (self.captured_upload(to, staged[0], origin), *recorded)
            accesses += [to, *staged]
        launches: list[Statement] = []
        for _ in range(self.random.randint(1, 2)):
            stream = self.random.choice(self.streams)
            launches += [
                *self.prepare(accesses, stream),
                Line(self.dialect.launch_graph(stream.name)),
            ]
            self.note(accesses, stream)
        for source in staged:
            launches += self.prepare([replace(source, is_write=True)], None)
        end = self.dialect.end_capture(origin)
        inner = Block(self.dialect.begin_capture(origin, mode), recorded, end)
        tail = "}" if self.uses_runtime else "ok(cuGraphExecDestroy(exec));\n}"
        return [Block("{\nPageable staged;" if staged else "{", (inner, *launches), tail)]

    def captured_upload(self, to: Access, source: Access, stream: str) -> Line:
        """Every launch reads the source, so one that lives only for the call is a mistake."""
        name = source.buffer.name
        text = f"{self.dialect.copy(to, source, stream)}\nMUST_BE_ALIVE({name}, {stream});"
        return Line(text, (f"{{\nPageable {name};\n{text}\n}}",))

    def captured_work(self, members: list[Stream]) -> tuple[Body, list[Access]]:
        dialect, origin, branch = self.dialect, members[0], members[-1]

        def follow(earlier: Stream, later: Stream, event: str) -> str:
            return f"{dialect.record(event, earlier.name)}\n{dialect.wait(later.name, event)}"

        body: list[Statement] = []
        if branch != origin:
            fork = follow(origin, branch, "forked")
            body.append(Line(f"capture.fork({branch.name});" if self.uses_runtime else fork))
        inside, touched = Hazards([]), []
        for _ in range(self.random.randint(1, 3)):
            stream = self.random.choice(members)
            accesses, spell = self.choose_work(allow_pageable=False)
            accesses = [replace(access, is_tracked=False) for access in accesses]
            if any(inside.first_against(access, stream) for access in accesses):
                other = origin if stream == branch else branch
                body.append(Line(follow(other, stream, "joined"), ("",)))
                inside.settle([w for w in inside.pending if other in w.followers], stream)
            text = spell(accesses, stream.name)
            body.append(Line(text, tuple(f"{text}\n{call}" for call in self.unsafe_calls(origin))))
            touched += accesses
            for access in accesses:
                inside.add(access, stream)
        if branch != origin and not self.uses_runtime:
            join = follow(branch, origin, "joined")
            body.append(Line(join, ("", self.conditional(join))))
        return tuple(body), touched

    def unsafe_calls(self, origin: Stream) -> list[str]:
        """Calls that a capture may forbid, depending on its mode and on the stream."""
        calls = ["ok(cuCtxSynchronize());"]
        calls += ["{ CUdeviceptr extra; ok(cuMemAlloc(&extra, 4)); ok(cuMemFree(extra)); }"]
        for name in (origin.name, self.another(origin)):
            calls.append(f"ok(cuStreamSynchronize({self.dialect.handle(name)}));")
        return calls


def spoiled(body: Body, random: Random) -> Iterator[Body]:
    """One faulty variant for each statement that has any."""
    for index, statement in enumerate(body):
        if isinstance(statement, Line) and statement.faults:
            yield (*body[:index], Line(random.choice(statement.faults)), *body[index + 1 :])
        for field, inner in children(statement).items():
            yield from rewrites(body, index, spoiled(inner, random), field)


def generate(seed: int) -> Program:
    random = Random(seed)
    kind = random.random()
    is_library = kind > 1 - LIBRARY_SHARE
    program = library(random) if is_library else Generator(random, kind < RUNTIME_SHARE).program()
    variants = list(spoiled(program.body, random)) if random.random() < SPOILED_SHARE else []
    return replace(program, body=random.choice(variants or [program.body]))
