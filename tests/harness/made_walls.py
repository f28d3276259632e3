"""Profiles with the metric `wall` and its states, made from a description of each thread."""

from dataclasses import dataclass

from made_heaps import KIB, MIB
from made_profiles import (
    FUNCTION,
    MPI,
    SAMPLES,
    SELF,
    Frame,
    Made,
    container,
    records,
    varint,
)

NAMELESS, STATE, FILE = 5, 6, 7
CPU_TIME, WALL_TIME = 2, 3
HEAP_METRICS = {"heap-peak": 14, "heap-live": 15, "heap-allocated": 16}
# In the order of heap_cell: the three metrics, the peak's variance, and its figures of growth.
HEAP_COLUMNS = [(2, SELF), (3, SELF), (4, SELF), (2, 6), *((2, role) for role in range(8, 13))]
HAS_STATES = 2 | 4
ON_CPU = ("[system]", "[page faults]", "[file system]")
MICRO = 1e-6
START = "libc.so.6:start_thread"


def frame(step):
    """`name`, `library:name`, `library:+0x1` without a name, a `[state]` or a counted `@MPI_X`;
    below a state, `/path` or `/path=size` of a request."""
    if step.startswith("/"):
        path, _, size = step.partition("=")
        return Frame(path, FILE, line=int(size or 0))
    if step.startswith("["):
        return Frame(step, STATE)
    if step.startswith("@"):
        return Frame(step[1:], MPI)
    module, colon, name = step.partition(":")
    if not colon or name.startswith(":") or module.endswith("[omp"):
        return Frame(step, FUNCTION, "/bin/solver", "solver.c", len(step))
    if name.startswith("+"):
        return Frame(module + name, NAMELESS, f"/lib/{module}")
    return Frame(name, FUNCTION, f"/lib/{module}")


@dataclass
class Thread:
    seconds: dict  # by path, whose steps have " > " between them
    start: float = 0
    rank: int = 0
    process: int = 0  # its first thread is the first that is listed
    name: str = "solver"
    cores: tuple = (0, 7)  # the first and last that it may use

    @property
    def end(self):
        return self.start + sum(self.seconds.values())

    def cells(self):
        """Microseconds and samples by path, of CPU time and of wall time."""
        cells = {}
        for text, seconds in self.seconds.items():
            path = tuple(map(frame, text.split(" > ")))
            place = tuple(step for step in path if step.kind not in (STATE, FILE))
            amount = [round(seconds / MICRO), round(seconds * 250)]
            if place and (place == path or path[len(place)].name in ON_CPU):
                cell = cells.setdefault(place, [0] * 4)
                cell[:2] = cell[0] + amount[0], cell[1] + amount[1]
            cells.setdefault(path, [0] * 4)[2:] = amount
        return cells


def thread_records(made, threads, host_cores):
    places, lives, numbers, processes = [], [], {}, set()
    for index, thread in enumerate(threads):
        number = numbers[thread.rank] = numbers.get(thread.rank, -1) + 1
        pid = 1000 * (thread.rank + 1) + thread.process
        tid = 100_000 + index if pid in processes else pid
        processes.add(pid)
        places.append((thread.rank, number, pid, tid, made.text(thread.name)))
        first, last = thread.cores
        times = round(thread.start / MICRO), round(thread.end / MICRO)
        lives.append((*times, last - first + 1, first, last, 1, host_cores))
    return records(*places), records(*lives, numbers=(0, 1))


def note_section(made, notes):
    """Of (topic, subject, figures); none if there are no notes."""
    rows = [
        (topic, 0, made.text(subject), 0, *map(float, figures), *[0] * (20 - len(figures)))
        for topic, subject, figures in notes
    ]
    return [(b"NOTE", records(*rows, numbers=range(4, 24)))] if rows else []


def heap_cell(held):
    """Of a made_heaps.Held."""
    most = max(held.live, held.peak or 0)
    high = most // KIB if held.highs > 1 else 0
    began, ended = round(high * held.began * 1000), round(high * held.ended * 1000)
    peak = held.live if held.peak is None else held.peak
    growth = [high, held.highs, began, ended, round(held.area * (ended - began))]
    return [peak, held.live, held.allocated or most, held.error**2, *growth]


def heap_sections(made, threads, heap, peak_time):
    """The first thread holds all of it."""
    cells = {tuple(map(frame, held.path.split(" > "))): heap_cell(held) for held in heap}
    table = made.table(HEAP_COLUMNS, [cells])
    first = (0, round(threads[0].end / MICRO), round(peak_time / MICRO), MIB, 0, 1, 0)
    others = [(0,) * len(first)] * (len(threads) - 1)
    return [(b"HEAP", records(first, *others, numbers=range(4)))], table


def made_wall(
    path,
    *threads,
    wall=None,
    startup=0,
    host_cores=8,
    facts=(),
    counters=(),
    notes=(),
    heap=(),
    peak_time=0,
):
    """Writes a run on one host. The threads come by rank, each with 1 MiB at its peak."""
    made = Made(threads[-1].rank + 1)
    text, cells = made.text, [thread.cells() for thread in threads]
    table = made.table([(0, SELF), (0, SAMPLES), (1, SELF), (1, SAMPLES)], cells)
    ranks = []
    for rank in range(made.ranks):
        own = [index for index, thread in enumerate(threads) if thread.rank == rank]
        cpu = MICRO * sum(cell[0] for index in own for cell in cells[index].values())
        length = wall or max(threads[index].end for index in own)
        ranks.append((rank, text("host"), float(length), cpu, 1 << 20, float(startup), 0, 0))
    places, lives = thread_records(made, threads, host_cores)
    metrics = [(text("cpu"), text("seconds"), MICRO, 2)]
    metrics.append((text("wall"), text("seconds"), MICRO, HAS_STATES))
    meanings, heaps = [CPU_TIME, WALL_TIME], []
    if heap:
        metrics += [(text(name), text("bytes"), 1, 2) for name in HEAP_METRICS]
        meanings += HEAP_METRICS.values()
        heaps, heap_table = heap_sections(made, threads, heap, peak_time)
        table += heap_table
    info = b"\1" + records(*metrics, numbers=[2])
    info += records(*((text(key), text(value)) for key, value in dict(facts).items()))
    counted = [(text(key), text("count"), value) for key, value in dict(counters).items()]
    info += records(*counted, numbers=[2]) + records()
    sections = [
        (b"CODE", made.code()),
        (b"RANK", records(*ranks, numbers=range(2, 8)) + places),
        (b"INFO", info),
        (b"MEAN", b"".join(map(varint, meanings))),
        *note_section(made, notes),
        (b"LIFE", lives),
        *heaps,
    ]
    words = b"".join(word.encode(errors="surrogateescape") + b"\0" for word in made.texts)
    path.write_bytes(container([(b"TEXT", words), *sections, *table], made.ranks))
    return path
