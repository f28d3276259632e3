"""CPU time of the watcher of waits and of the meter of memory, as a share of one core.

The program reads it from the kernel's count for their threads. The first half of a run also
has the fixed allowance from which a young run is looked at more often.
"""

from pathlib import Path

from bench import harness
from bench.harness import NESTPROF, BenchmarkError, Figure

SECONDS = 12
CASES = (
    ("never blocks", 0, 0),
    ("naps each millisecond", 0, 1000),
    ("and 64 idle threads", 64, 1000),
)


def cost(program: Path, name: str, idle_threads: int, nap_us: int) -> list[Figure]:
    profile = program.with_suffix(".nprof")
    arguments = map(str, (SECONDS, idle_threads, nap_us))
    output = harness.run(NESTPROF, "run", "-q", "-o", profile, program, *arguments).stdout
    rows = harness.run(NESTPROF, "top", profile, "--metric", "wall", "--format", "csv").stdout
    if nap_us and "nanosleep" not in rows:
        raise BenchmarkError("nestprof did not see the naps, so its cost means nothing")
    first, second, meter_first, meter_second = map(float, output.split())
    return [
        Figure(name, 100 * second / (SECONDS / 2), "%", under=0.3),
        Figure(f"  in the first {SECONDS // 2} s", 1e3 * first, "ms"),
        Figure("  the meter", 100 * meter_second / (SECONDS / 2), "%", under=0.3),
        Figure(f"  the meter in the first {SECONDS // 2} s", 1e3 * meter_first, "ms"),
    ]


def measure(folder: Path) -> list[Figure]:
    program = harness.compile_program("blocks", folder, "-pthread")
    return [figure for case in CASES for figure in cost(program, *case)]
