"""Run directories whose heaps are known to the byte, written from src/layout/heap.h.

Their frames are Python's, whose names need no binary: "name" or "file.py:name", joined by " > ".
"""

import struct
from dataclasses import dataclass
from pathlib import Path

KIB, MIB = 2**10, 2**20
SECOND = 10**9
RUNNING, EXITED, EXECED = range(3)
RECORDED, TURNED_OFF, OWN_ALLOCATOR, SANITIZER = range(4)
COMMAND, THREAD, NODE, TALLY, SOURCE, PYTHON_CODE, HEAP = 1, 3, 4, 5, 11, 17, 22
HEADER = struct.Struct("<8sIIQ64s72s4i4IiI32x8Q32x32x5QIi16x")
PYTHON_MODULE, PYTHON_INDEX_BITS = 0xFFFF, 23
EPOCH = 7
START = 100 * SECOND


@dataclass
class Held:
    """One tally. Without `peak` it has not changed since the peak, and so had `live` there."""

    path: str
    live: int = 0
    peak: int | None = None
    allocated: int = 0
    error: int = 0
    highs: int = 1
    began: float = 0
    ended: float = 0
    area: float = 0.5  # of the box around its rise
    mapped: bool = False
    thread: int = 0

    def values(self) -> list[int]:
        high, variance = max(self.live, self.peak or 0), (self.error // KIB) ** 2
        copy = (self.peak, variance, EPOCH) if self.peak is not None else (12345, 0, EPOCH - 1)
        moments = [START + round(moment * SECOND) for moment in (self.began, self.ended)]
        area = round(self.area * high / KIB * (self.ended - self.began) * 1000)
        amounts = [self.allocated or high, self.live, copy[0]]
        variances = [variance, variance if self.live else 0, *copy[1:]]
        return [*amounts, *variances, high, self.highs, *moments, area, self.mapped]


class Image:
    """A program that lives for ten seconds from `start`, with its peak at four."""

    def __init__(
        self,
        *tallies: Held,
        pid: int = 100,
        start: int = 0,
        ending: int = EXITED,
        resident: int = 0,
        standing: int = RECORDED,
    ) -> None:
        self.pid, self.start, self.ending, self.resident = pid, start, ending, resident
        self.body = b""
        text = b"/no/solver\0./solver\0"
        self.add(COMMAND, "<I", len(text), tail=text)
        self.threads = [
            self.add(THREAD, "<iII16s32x", pid + order, order, 1, b"solver")
            for order in range(1 + max((held.thread for held in tallies), default=0))
        ]
        self.heap = self.add(HEAP, "<HH5Q", standing, 0, EPOCH, 0, 0, START + 4 * SECOND, MIB)
        names = (b"heap-allocated", b"heap-live", b"heap-peak")
        metrics = b"".join(struct.pack("<32s16s16sd", name, b"bytes", name, 1) for name in names)
        self.add(SOURCE, "<HH", len(names), 0, tail=metrics)
        for held in tallies:
            values = struct.pack("<13Q", *held.values())
            place = (self.stack(held.path), self.threads[held.thread], 0, 0, 1, 0, 1)
            self.last_tally = self.add(TALLY, "<3IHHIQ", *place, tail=values)

    def add(self, kind: int, layout: str, *fields: object, tail: bytes = b"") -> int:
        reference = HEADER.size + len(self.body)
        content = struct.pack(layout, *fields) + tail
        content += bytes(-(4 + len(content)) % 8)
        self.body += struct.pack("<HH", kind, (4 + len(content)) // 8) + content
        return reference

    def stack(self, path: str) -> int:
        node = 0
        for line, step in enumerate(path.split(" > "), 1):
            file, _, name = step.rpartition(":")
            text = f"{name}\0{file or '/no/solver.py'}\0".encode()
            code = self.add(PYTHON_CODE, "<IiHHQ", 0, line, 0, 1, 0, tail=text)
            frame = PYTHON_MODULE << 48 | code // 8 << PYTHON_INDEX_BITS | 2**PYTHON_INDEX_BITS - 1
            node = self.add(NODE, "<IQ", node, frame)
        return node

    def arena(self, rank: int = -1, size: int = -1) -> bytes:
        sizes = (HEADER.size, HEADER.size + len(self.body))
        identity = (b"made", b"elsewhere", self.pid, 1, rank, size, 0, 1, 250, self.ending, 0, 0)
        end = START + 10 * SECOND
        times = (10**18 + self.start * SECOND, START, end, end if self.ending else 0)
        usage = (SECOND, self.resident, 1, 0, *(1 if size > 0 else 0, 0, 0, 0, 0), 0, 0)
        return HEADER.pack(b"NPPARENA", 2, *sizes, *identity, *times, *usage) + self.body


def made_heap(directory: Path, *images: Image, as_ranks: bool = False) -> Path:
    directory.mkdir()
    for number, image in enumerate(images):
        job = (number, len(images)) if as_ranks else ()
        (directory / f"{number}.arena").write_bytes(image.arena(*job))
    return directory
