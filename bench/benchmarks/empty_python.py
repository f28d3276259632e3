"""An empty Python script under `run`, packing and report included, over the script alone.

Debian's interpreter is stripped. conda-forge's has symbols, and is measured if the tests have
installed it. The two commands take turns, and a figure is the median of the rounds' ratios.
"""

from pathlib import Path
from statistics import median

from bench import harness
from bench.benchmarks.commands import wall_and_cpu_seconds
from bench.harness import NESTPROF, ROOT, BenchmarkError, Figure

ROUNDS = 41
INTERPRETERS = {
    "Debian's Python": Path("/usr/bin/python3"),
    "conda-forge's Python": ROOT / ".tools" / "envs" / "python3.9" / "bin" / "python3",
}


def interpreter_figures(name: str, python: Path, script: Path) -> list[Figure]:
    profile = script.with_suffix(".nprof")
    alone, wall, cpu = [], [], []
    for _ in range(ROUNDS):
        plain = wall_and_cpu_seconds(python, script)
        ours = wall_and_cpu_seconds(NESTPROF, "run", "-o", profile, python, script)
        alone.append(plain[0])
        wall.append(ours[0] / plain[0])
        cpu.append(ours[1] / plain[1])
    if not harness.profile_info(profile)["complete"]:
        raise BenchmarkError("nestprof did not record the whole script, so its cost means nothing")
    return [
        Figure(f"{name} alone", 1000 * median(alone), "ms"),
        Figure("  under run / alone, wall time", median(wall), "x", under=4),
        Figure("  under run / alone, CPU time", median(cpu), "x"),
    ]


def measure(folder: Path) -> list[Figure]:
    script = folder / "empty.py"
    script.touch()
    return [
        figure
        for name, python in INTERPRETERS.items()
        if python.exists()
        for figure in interpreter_figures(name, python, script)
    ]
