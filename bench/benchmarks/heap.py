"""What the heap profile costs, beside heaptrack and memray.

A malloc and its free are timed against glibc's own entry points, in the same process. For whole
programs, a copy under each profiler takes turns with the others on one CPU, so that all meet the
same changes of the machine's speed. The heap's cost is that of `run` over `run --no-heap`, and two
copies of the latter show the noise. Geant4 runs when $NESTPROF_G4MUON names a build of
programs/g4muon.cc.
"""

import json
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import NESTPROF, ROOT, BenchmarkError, Figure, Word

ROUNDS = 3
PEERS = ("heaptrack", "memray")
Command = list[Word]


def under(tool: str, command: Command, folder: Path) -> Command:
    """For memray, the command must be Python's."""
    output = folder / tool.replace(" ", "_")
    if tool == "alone":
        return command
    if tool == "heaptrack":
        return ["heaptrack", "-o", output, *command]
    if tool == "memray":
        return [command[0], "-m", "memray", "run", "-qf", "--native", "-o", output, *command[1:]]
    options = [] if tool == "nestprof" else ["--no-heap"]
    return [NESTPROF, "run", "-q", "-o", f"{output}.nprof", *options, "--", *command]


def require_recorded_heap(folder: Path, at_least: float) -> None:
    view = ("top", folder / "nestprof.nprof", "--metric", "heap-allocated", "--format", "json")
    if json.loads(harness.run(NESTPROF, *view).stdout)["total"] < at_least:
        raise BenchmarkError("nestprof did not see the allocations, so its cost means nothing")


def measured(command: Command) -> list[list[float]]:
    lines = harness.run(*command, env={"OPENBLAS_NUM_THREADS": "1"}).stdout.splitlines()
    return [list(map(float, line.split()[1:])) for line in lines if line.startswith("measured ")]


def measure_pairs(python: Path, folder: Path) -> list[Figure]:
    library = harness.compile_program("malloc_pairs", folder, "-shared", "-fPIC", "-pthread")
    figures = []
    for threads, words in ((1, "1 thread"), (2, "2 threads")):
        call = f"import ctypes; ctypes.CDLL({str(library)!r}).time_pairs({threads})"
        for tool in ("alone", "nestprof", *PEERS):
            batches = measured(under(tool, [python, "-c", call], folder))
            if tool == "alone":
                figures.append(Figure(f"{words}: a pair", median(b[0] for b in batches), "ns"))
            added = median(wrapped - bare for bare, wrapped in batches)
            name = "noise" if tool == "alone" else f"{tool} adds"
            target = 4 if tool == "nestprof" else None
            figures.append(Figure(f"{words}: {name}", added, "ns", under=target))
        require_recorded_heap(folder, 5e7)
    return figures


def compare(
    name: str, seconds_under: Callable[[str], float], peers: tuple[str, ...], rounds: int
) -> list[Figure]:
    tools = ("alone", "nestprof", "no heap", "no heap again", *peers)
    one_cpu = (0, {max(os.sched_getaffinity(0))})
    with ThreadPoolExecutor(len(tools), initializer=os.sched_setaffinity, initargs=one_cpu) as pool:
        runs = [
            dict(zip(tools, pool.map(seconds_under, tools), strict=True)) for _ in range(rounds)
        ]

    def percent(tool: str, base: str) -> float:
        return median(100 * (run[tool] / run[base] - 1) for run in runs)

    return [
        Figure(f"{name}: noise", abs(percent("no heap again", "no heap")), "%"),
        Figure(f"{name}: nestprof's heap profile adds", percent("nestprof", "no heap"), "%", 1),
        *(
            Figure(f"{name}: all of {tool} adds", percent(tool, "alone"), "%")
            for tool in ("nestprof", *peers)
        ),
    ]


def measure_numpy(python: Path, folder: Path) -> list[Figure]:
    command: Command = [python, ROOT / "bench" / "programs" / "numpy_temporaries.py"]
    ((seconds, size),) = measured(command)
    figures = compare(
        "NumPy", lambda tool: measured(under(tool, command, folder))[0][0], PEERS, ROUNDS
    )
    require_recorded_heap(folder, 0.9 * size)
    return [Figure("NumPy: GB allocated in a second", size / seconds / 1e9, ""), *figures]


def measure_geant4(g4muon: Path, folder: Path) -> list[Figure]:
    def cpu_seconds(tool: str) -> float:
        timed = ("time", "-f", "%U %S", *under(tool, [g4muon, "10"], folder))
        return sum(map(float, harness.run(*timed).stderr.split()[-2:]))

    figures = compare("Geant4", cpu_seconds, ("heaptrack",), rounds=1)
    require_recorded_heap(folder, 1e7)
    return figures


def measure(folder: Path) -> list[Figure]:
    python = harness.conda_program("python", "memray", "numpy")
    figures = measure_pairs(python, folder) + measure_numpy(python, folder)
    if g4muon := os.environ.get("NESTPROF_G4MUON"):
        figures += measure_geant4(Path(g4muon).resolve(), folder)
    return figures
