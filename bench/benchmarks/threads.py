"""A timer in each of many threads: the whole of `nestprof run`, over the program alone.

Runs with and without the profiler alternate, and a figure compares the best of each.
"""

import os
from pathlib import Path
from typing import NamedTuple

from bench import harness
from bench.harness import NESTPROF, ROOT, RUNTIME, Figure, Word

COUNTS = (500, 2000, 4000)
TARGET_COUNT, TARGET = 2000, 1.3
PAIRS = 3


class Seconds(NamedTuple):
    wall: float
    cpu: float


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def timed(*command: Word) -> Seconds:
    before = children_cpu()
    wall = harness.wall_seconds(*command)
    return Seconds(wall, children_cpu() - before)


def best(runs: list[Seconds]) -> Seconds:
    return Seconds(min(run.wall for run in runs), min(run.cpu for run in runs))


def slowdown(program: Path, count: int) -> list[Figure]:
    profile = program.with_name("threads.nprof")
    alone, profiled = [], []
    for _ in range(PAIRS):
        alone.append(timed(program, str(count)))
        profiled.append(timed(NESTPROF, "run", "-q", "-o", profile, program, str(count)))
        harness.check_calls(profile, count, lambda row: row["name"] == "work")
    target = TARGET if count == TARGET_COUNT else None
    return [
        Figure(f"{count:,} threads", best(profiled).wall / best(alone).wall, "x", under=target),
        Figure("  CPU time", best(profiled).cpu / best(alone).cpu, "x"),
    ]


def measure(folder: Path) -> list[Figure]:
    flags = (f"-I{ROOT}/include", f"-L{RUNTIME.parent}", f"-Wl,-rpath,{RUNTIME.parent}")
    program = harness.compile_program("many_threads", folder, "-pthread", *flags, "-lnestprof")
    return [figure for count in COUNTS for figure in slowdown(program, count)]
