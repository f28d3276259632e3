"""Time that sampling takes from a program 30 Python frames deep, beside py-spy at the same rate.

py-spy stops the program to read it, which uses none of the program's CPU time. So the figure is
wall time lost, and the copies run one after another, with a core free for the profiler. Each
profiler starts the program itself; its own CPU time meanwhile is a second figure.
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import DEFAULT_RATE, NESTPROF, ROOT, BenchmarkError, Figure

ROUNDS = 7
SECONDS = 0.5
PROGRAM = (sys.executable, str(ROOT / "bench" / "programs" / "deep_python.py"), str(SECONDS))
LEAF = "watch_clock"


@dataclass
class Cost:
    taken: float  # percent of the program's own time, as is the next
    outside: float
    samples: int = 0


def cost_of(output: str, samples: int = 0) -> Cost:
    for line in output.splitlines():
        if line.startswith("measured "):
            own, taken, parent = map(float, line.split()[1:])
            return Cost(100 * taken / own, 100 * parent / own, samples)
    raise BenchmarkError(f"the program measured nothing:\n{output}")


def samples_in_leaf(folded: str) -> int:
    samples = sum(int(line.split()[-1]) for line in folded.splitlines() if LEAF in line)
    if not samples:
        raise BenchmarkError("py-spy recorded no Python frames, so its cost means nothing")
    return samples


def alone() -> Cost:
    return cost_of(harness.run(*PROGRAM).stdout)


def under_nestprof(folder: Path) -> Cost:
    profile = folder / "deep.nprof"
    output = harness.run(NESTPROF, "run", "-q", "-o", profile, *PROGRAM).stdout
    rows = json.loads(harness.run(NESTPROF, "top", profile, "--format", "json").stdout)["rows"]
    if not any(row["name"] == LEAF for row in rows):
        raise BenchmarkError("nestprof recorded no Python frames, so its cost means nothing")
    return cost_of(output, harness.profile_info(profile)["samples"])


def under_py_spy(py_spy: Path, folder: Path, *options: str) -> Cost:
    folded = folder / "py-spy.folded"
    folded.write_text("")
    record = ["record", "--rate", str(DEFAULT_RATE), "--format", "raw", "--output", str(folded)]
    # Its status says nothing: it fails when it finds that its child has already been waited for.
    done = subprocess.run(
        [py_spy, *record, *options, "--", *PROGRAM], capture_output=True, text=True
    )
    return cost_of(done.stdout + done.stderr, samples_in_leaf(folded.read_text()))


def added(costs: list[Cost], baselines: list[Cost]) -> float:
    return median(cost.taken - plain.taken for cost, plain in zip(costs, baselines, strict=True))


def measure(folder: Path) -> list[Figure]:
    py_spy = harness.conda_program("py-spy", "py-spy")
    baselines, repeats = [], []
    runs: dict[str, list[Cost]] = {"nestprof": [], "py-spy": [], "py-spy --native": []}
    for _ in range(ROUNDS):
        repeats.append(alone())
        baselines.append(alone())
        runs["nestprof"].append(under_nestprof(folder))
        runs["py-spy"].append(under_py_spy(py_spy, folder))
        runs["py-spy --native"].append(under_py_spy(py_spy, folder, "--native"))
    figures = [
        Figure("noise (no profiler against no profiler)", abs(added(repeats, baselines)), "%")
    ]
    for name, costs in runs.items():
        target = 1 if name == "nestprof" else None
        figures += [
            Figure(f"{name}: overhead", added(costs, baselines), "%", under=target),
            Figure(f"{name}: CPU time outside", median(cost.outside for cost in costs), "%"),
            Figure(f"{name}: samples", median(cost.samples for cost in costs), ""),
        ]
    return figures
