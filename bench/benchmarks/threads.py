"""A timer in each of many threads: the whole of `nestprof run`, over the program alone.

Runs with and without the profiler alternate, and a figure is the median of their ratios.
"""

import json
from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import NESTPROF, ROOT, RUNTIME, BenchmarkError, Figure

COUNTS = (500, 2000, 8000)
TARGET_COUNT, TARGET = 2000, 1.3
PAIRS = 5


def slowdown(program: Path, count: int) -> float:
    profile = program.with_name("threads.nprof")
    alone = harness.wall_seconds(program, str(count))
    profiled = harness.wall_seconds(NESTPROF, "run", "-q", "-o", profile, program, str(count))
    table = harness.run(NESTPROF, "timers", profile, "--threshold", "0", "--format", "json").stdout
    calls = sum(row["calls"] for row in json.loads(table)["rows"] if row["name"] == "work")
    if calls != count:
        raise BenchmarkError(f"nestprof recorded {calls} of {count} calls")
    return profiled / alone


def measure(folder: Path) -> list[Figure]:
    link = (f"-L{RUNTIME.parent}", f"-Wl,-rpath,{RUNTIME.parent}", "-lnestprof")
    program = harness.compile_program(
        "many_threads", folder, "-pthread", f"-I{ROOT}/include", *link
    )
    return [
        Figure(
            f"{count:,} threads",
            median(slowdown(program, count) for _ in range(PAIRS)),
            "x",
            under=TARGET if count == TARGET_COUNT else None,
        )
        for count in COUNTS
    ]
