"""The cost of a Python timer, over that of one made of contextmanager and perf_counter.

Short rounds of each alternate in one process, and a figure is the median of their ratios.
"""

import sys
from pathlib import Path
from statistics import median

from bench import harness
from bench.benchmarks.timers import ratio, rounds
from bench.harness import BUILD, NESTPROF, ROOT, Figure

PROGRAM = (sys.executable, ROOT / "bench" / "programs" / "python_timer_pairs.py")
IMPORTABLE = {"PYTHONPATH": str(BUILD / "python")}
PAIRS_PER_ROUND = 1000


def recorded(folder: Path, form: str) -> str:
    profile = folder / f"{form}.nprof"
    output = harness.run(
        NESTPROF, "run", "-q", "-o", profile, *PROGRAM, form, env=IMPORTABLE
    ).stdout
    made = PAIRS_PER_ROUND * len(rounds(output))
    harness.check_calls(profile, made, lambda row: row["name"] == "work")
    return output


def measure(folder: Path) -> list[Figure]:
    block = recorded(folder, "block")
    idle = harness.run(*PROGRAM, "block", env=IMPORTABLE).stdout
    return [
        Figure("a timer written by hand", median(by_hand for by_hand, _ in rounds(block)), "ns"),
        Figure("a with block", ratio(block), "x", under=1),
        Figure("a decorated function", ratio(recorded(folder, "decorator")), "x", under=1),
        Figure("a with block, not recording", ratio(idle), "x", under=1),
    ]
