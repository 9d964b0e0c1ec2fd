"""A rough account of pending work, which lets the generator place the waits that a program needs.

It only steers generation. Whether a program is faulty is for the simulator to say.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

SIZE = 16  # Elements in every buffer.


class Kind(Enum):
    NON_BLOCKING = auto()
    BLOCKING = auto()
    LEGACY = auto()
    PER_THREAD = auto()


class Memory(Enum):
    DEVICE = auto()
    POOL = auto()
    PINNED = auto()
    PAGEABLE = auto()


@dataclass(frozen=True)
class Stream:
    name: str
    kind: Kind

    def follows_implicitly(self, earlier: "Stream") -> bool:
        kinds = {self.kind, earlier.kind}
        return self == earlier or (Kind.LEGACY in kinds and Kind.NON_BLOCKING not in kinds)


@dataclass(frozen=True)
class Buffer:
    name: str
    memory: Memory

    @property
    def is_host(self) -> bool:
        return self.memory in (Memory.PINNED, Memory.PAGEABLE)


@dataclass(frozen=True)
class Access:
    buffer: Buffer
    start: int = 0
    count: int = SIZE
    is_write: bool = True
    is_tracked: bool = False  # Made through the runtime's useOn or host.
    shift: str = ""  # An expression that is added to the start.

    def conflicts_with(self, other: "Access") -> bool:
        overlap = self.start < other.start + other.count and other.start < self.start + self.count
        return (
            self.buffer == other.buffer
            and (overlap or bool(self.shift or other.shift))
            and (self.is_write or other.is_write)
            and not (self.is_tracked and other.is_tracked)
        )


@dataclass(frozen=True)
class Pending:
    access: Access
    stream: Stream
    followers: frozenset[Stream]
    event: str = ""  # Recorded after it.
    guard: str = ""  # The condition under which it was enqueued.


@dataclass
class Hazards:
    pending: list[Pending]

    def copy(self) -> "Hazards":
        return Hazards(list(self.pending))

    def add(self, access: Access, stream: Stream) -> None:
        self.pending.append(Pending(access, stream, frozenset([stream])))

    def first_against(self, access: Access, stream: Stream | None) -> Pending | None:
        """Work that `access` on `stream`, or on the host, would race with."""
        for work in self.pending:
            is_ordered = stream and (
                stream in work.followers or stream.follows_implicitly(work.stream)
            )
            if work.access.conflicts_with(access) and not is_ordered:
                return work
        return None

    def record(self, event: str, stream: Stream) -> None:
        for index, work in enumerate(self.pending):
            if stream in work.followers:
                self.pending[index] = replace(work, event=event)
            elif work.event == event:
                self.pending[index] = replace(work, event="")

    def settle(self, covered: list[Pending], follower: Stream | None) -> None:
        """Notes that `follower`, or else the host, has waited for some work."""
        self.pending = [work for work in self.pending if work not in covered]
        if follower:
            self.pending += [replace(w, followers=w.followers | {follower}) for w in covered]

    def merge(self, before: "Hazards", other: "Hazards", guards: tuple[str, str]) -> None:
        """Joins the two arms of a branch that began at `before`."""
        old = {(work.access, work.stream) for work in before.pending}
        merged = [
            work if (work.access, work.stream) in old else replace(work, guard=guard)
            for arm, guard in zip((self, other), guards, strict=True)
            for work in arm.pending
        ]
        self.pending = list(dict.fromkeys(merged))
