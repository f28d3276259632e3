"""Profiles made from docs/file-format.md alone, and random ones whose contents the tests know."""

import random
import struct
import zlib
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

NONE = 0xFFFFFFFF
FUNCTION, TIMER, STAGE, MPI = range(4)
SELF, TOTAL, SAMPLES, CALLS = range(4)
SAMPLE = 0.01  # seconds; a whole number in the unit of every format
TICK = 0.001  # seconds, of timers


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def number(value):
    return b"\3" + struct.pack("<d", value) if isinstance(value, float) else varint(4 * value)


def records(*rows, numbers=()):
    data = varint(len(rows))
    for position, values in enumerate(zip(*rows, strict=True)):
        for previous, value in zip((0, *values), values, strict=False):
            if position in numbers:
                data += number(value)
            else:
                step = (value - previous + 2**31) % 2**32 - 2**31
                data += varint(2 * step if step >= 0 else -2 * step - 1)
    return data


def sealed(data):
    return data + struct.pack("<I", zlib.crc32(data))


def container(sections, ranks=1):
    """A file of (type, contents) pairs, each under 128 KiB."""
    body = directory = b""
    tables = -1
    for kind, data in sections:
        # A zstd frame of one raw block.
        stored = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data))
        stored += (len(data) << 3 | 1).to_bytes(3, "little") + data
        tables += kind == b"TABL"
        table = tables if kind in (b"TABL", b"SERS") else NONE
        bounds = (0, ranks - 1) if kind == b"SERS" else (NONE, NONE)
        sizes = (len(data), len(stored), zlib.crc32(stored))
        directory += kind + struct.pack("<7I", kind.isupper(), table, *bounds, *sizes)
        body += stored
    trailer = sealed(directory + struct.pack("<I", len(sections))) + b"NPROFEND"
    return sealed(b"\x89NPROF\r\n\1\0\0\0") + body + trailer


def stored_sections(data):
    """The zstd data of all sections of a file."""
    (count,) = struct.unpack("<I", data[-16:-12])
    return data[16 : -16 - 32 * count]


class Frame(NamedTuple):
    name: str
    kind: int = FUNCTION
    module: str = ""
    file: str = ""
    line: int = 0
    inlined: bool = False


class Numbering(dict):
    """Gives each key the next index when it is first asked for."""

    def __missing__(self, key):
        self[key] = len(self)
        return self[key]


@dataclass
class Made:
    """Values are by (rank, thread) and then by path, which is a tuple of frames."""

    ranks: int
    samples: dict = field(default_factory=dict)  # self counts
    timers: dict = field(default_factory=dict)  # total ticks and calls
    # Names the hosts, threads, facts, counters and warnings.
    decorate: object = str
    texts: Numbering = field(default_factory=lambda: Numbering({"": 0}))
    frames: Numbering = field(default_factory=Numbering)

    def text(self, word):
        return self.texts[self.decorate(word)]

    def table(self, columns, cells):
        nodes = Numbering({(): 0})
        series = [
            sorted(
                ([nodes[path[:end]] for end in range(len(path) + 1)][-1], values)
                for path, values in paths.items()
            )
            for paths in cells
        ]
        paths = list(nodes)[1:]
        table = b"\0" + records(*columns) + varint(len(paths))
        table += b"".join(varint(nodes[path] - nodes[path[:-1]]) for path in paths)
        table += b"".join(varint(self.frames[path[-1]] + 1) for path in paths)
        block = records(*((0, thread, len(own)) for thread, own in enumerate(series)))
        for own in series:
            places = [node for node, _ in own]
            block += b"".join(
                varint(b - a - 1) for a, b in zip((-1, *places), places, strict=False)
            )
        for column in range(len(columns)):
            block += b"".join(number(values[column]) for own in series for _, values in own)
        return [(b"TABL", table), (b"SERS", block)]

    def code(self):
        texts, modules, functions = self.texts, Numbering(), Numbering()
        frames = []
        for frame in self.frames:
            module = modules[texts[frame.module], 0, 0] if frame.module else NONE
            function = functions[texts[frame.name], 0, 0, module, frame.kind]
            frames.append((function, texts[frame.file], frame.line, frame.inlined))
        return records(*modules) + records(*functions) + records(*frames)

    def places(self):
        ranks = []
        for rank in range(self.ranks):
            own = [paths for (of, _), paths in self.samples.items() if of == rank]
            cpu = SAMPLE * sum(sum(paths.values()) for paths in own)
            ranks.append((rank, self.text(f"host{rank}"), 100, cpu, 1 << 20, 0, 0, 0))
        threads = [(*key, 7, 7 + key[1], self.text(f"thread{key[1]}")) for key in self.samples]
        return records(*ranks, numbers=range(2, 8)) + records(*threads)

    def info(self):
        texts, text = self.texts, self.text
        metrics = [
            (texts["cpu"], texts["seconds"], SAMPLE, 0),
            (texts["time"], texts["seconds"], TICK, 1),
            (texts["calls"], texts["count"], 1, 0),
            (text("cells"), text("unit"), 1, 0),
        ]
        keys = ("command", "program", "user", "date", "ending", "architecture", "sampler")
        facts = [(texts[key], text(key)) for key in keys]
        facts += [(text("key"), text("value")), (texts["label." + self.decorate("k")], text("v"))]
        counters = records((text("counter"), text("unit"), 3), numbers=[2])
        warnings = records((text("A warning."),))
        return b"\1" + records(*metrics, numbers=[2]) + records(*facts) + counters + warnings

    def write(self, path):
        sampled = [{p: (n, n) for p, n in own.items()} for own in self.samples.values()]
        timed = [
            {p: (*values, values[1]) for p, values in self.timers[key].items()}
            for key in self.samples
        ]
        tables = self.table([(0, SELF), (0, SAMPLES)], sampled)
        tables += self.table([(1, TOTAL), (2, CALLS), (3, SELF)], timed)
        shared = [(b"CODE", self.code()), (b"RANK", self.places()), (b"INFO", self.info())]
        text = b"".join(word.encode(errors="surrogateescape") + b"\0" for word in self.texts)
        path.write_bytes(container([(b"TEXT", text), *shared, *tables], self.ranks))
        return path


def random_timers(chance, names):
    """Paths with total ticks and calls. A timer may recur, and takes longer than its children."""
    timed = [Frame(name, TIMER) for name in names("timer", 4)]
    paths = set()
    for _ in range(4):
        path = tuple(Frame(name, STAGE) for name in chance.sample(names("stage", 2), 1))
        path = path[: chance.randrange(2)] + tuple(chance.choices(timed, k=chance.randint(1, 3)))
        path += (Frame("MPI_Allreduce", MPI),)[: chance.randrange(2)]
        paths.update(path[:end] for end in range(1, len(path) + 1))
    own = {path: chance.randint(1, 500) for path in sorted(paths)}
    return {
        path: (sum(own[p] for p in own if p[: len(path)] == path), chance.randint(1, 9))
        for path in own
    }


def random_stack(chance, names):
    """Few functions make for direct and indirect recursion."""
    functions, modules, files = names("function", 7), names("module", 2), names("file", 3)
    stack = []
    for _ in range(chance.randint(1, 7)):
        index = chance.randrange(len(functions))
        place = modules[index % 2], files[index % 3], 10 * index + chance.randint(1, 2)
        inlined = bool(stack) and stack[-1].module == place[0] and chance.random() < 0.5
        stack.append(Frame(functions[index], FUNCTION, *place, inlined))
    return tuple(stack)


def plain_names(kind, count):
    return [f"{kind}{index}" for index in range(count)]


def random_profile(seed, names=plain_names, *, ranks=None, threads=3, decorate=str):
    """names(kind, count) gives distinct names. `threads` is the most that a rank has."""
    chance = random.Random(seed)
    made = Made(ranks or chance.randint(1, 4), decorate=decorate)
    stacks = [random_stack(chance, names) for _ in range(12)]
    for rank in range(made.ranks):
        for thread in range(chance.randint(1, threads)):
            timers = made.timers[rank, thread] = random_timers(chance, names)
            settings = [(), *(path for path in timers if path[-1].kind != MPI)]
            samples = made.samples[rank, thread] = Counter()
            for stack in chance.choices(stacks, k=10):
                path = chance.choice(settings) + stack[: chance.randint(1, len(stack))]
                samples[path] += chance.randint(1, 40)
    return made
