"""How often `diff --fail-over 5%` trips, on unchanged runs and on a regression of 20%.

Each of 20 comparisons has three runs on each side, made in turn.
"""

import subprocess
from pathlib import Path

from bench import harness
from bench.harness import NESTPROF, BenchmarkError, Figure

COMPARISONS = 20
STEPS = 100_000_000


def record(program: Path, steps: int, profile: Path) -> Path:
    harness.run(NESTPROF, "run", "-q", "-o", profile, program, str(steps))
    return profile


def trips(old: tuple[Path, ...], new: tuple[Path, ...]) -> bool:
    command: list[str | Path] = [NESTPROF, "diff", *old, "--vs", *new, "--fail-over", "5%"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise BenchmarkError(done.stderr)
    return done.returncode == 1


def measure(folder: Path) -> list[Figure]:
    program = harness.compile_program("fixed_work", folder)
    sides = {"old": STEPS, "same": STEPS, "slow": STEPS * 6 // 5}
    false_alarms = caught = 0
    for _ in range(COMPARISONS):
        turns = [
            [
                record(program, steps, folder / f"{side}{turn}.nprof")
                for side, steps in sides.items()
            ]
            for turn in range(3)
        ]
        old, same, slow = zip(*turns, strict=True)
        false_alarms += trips(old, same)
        caught += trips(old, slow)
    return [
        Figure("unchanged runs that trip", false_alarms, "of 20", under=2),
        Figure("regressions that trip", caught, "of 20", at_least=COMPARISONS),
    ]
