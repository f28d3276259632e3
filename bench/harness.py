"""What the benchmarks share: figures, and ways to build, run and time programs."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("NESTPROF_BUILD", ROOT / "build")).resolve()
NESTPROF = BUILD / "bin" / "nestprof"
RUNTIME = BUILD / "lib" / "libnestprof.so"
DEFAULT_RATE = 250  # nestprof's, in Hz; other profilers are asked for the same

Word = str | Path


class BenchmarkError(Exception):
    """The benchmark could not measure what it is meant to."""


@dataclass
class Figure:
    """One measured value, with a target if `under` or `at_least` is given."""

    name: str
    value: float
    unit: str
    under: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        return (self.under is None or self.value < self.under) and (
            self.at_least is None or self.value >= self.at_least
        )

    def __str__(self) -> str:
        line = f"{self.name:<44} {self.value:>9.3f} {self.unit:<3}"
        for words, limit in (("under", self.under), ("at least", self.at_least)):
            if limit is not None:
                line += f" {'met' if self.met else 'MISSED'}: {words} {limit:.3g} {self.unit}"
        return line.rstrip()


def run(*command: Word, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    """Runs a command that must succeed. `env` adds to the environment."""
    try:
        done = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True)
    except OSError as error:
        raise BenchmarkError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise BenchmarkError(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return done


def wall_seconds(*command: Word) -> float:
    start = time.perf_counter()
    run(*command)
    return time.perf_counter() - start


def compile_program(name: str, folder: Path, *flags: str) -> Path:
    """Builds bench/programs/NAME.c into the folder."""
    run("cc", "-O2", "-g", ROOT / "bench" / "programs" / f"{name}.c", *flags, "-o", folder / name)
    return folder / name


def conda_program(program: str, *packages: str) -> Path:
    """A program from conda-forge, installed in .tools/ at its first use."""
    prefix = ROOT / ".tools" / packages[0]
    if not (prefix / "bin" / program).exists():
        run("micromamba", "create", "--yes", "-p", prefix, "-c", "conda-forge", *packages)
    return prefix / "bin" / program


def profile_info(profile: Path) -> Any:
    return json.loads(run(NESTPROF, "info", profile, "--format", "json").stdout)


def check_calls(profile: Path, made: int, counts: Callable[[Any], object] = lambda _: True) -> None:
    """Fails unless the rows of `timers` that count have all the calls that the program made."""
    table = run(NESTPROF, "timers", profile, "--threshold", "0", "--format", "json").stdout
    calls = sum(row["calls"] or 0 for row in json.loads(table)["rows"] if counts(row))
    if calls != made:
        raise BenchmarkError(f"{profile.stem}: nestprof recorded {calls} of {made} calls")


def run_with_gperftools(*command: Word, profile: Path) -> tuple[str, int]:
    """Profiles a command with gperftools. Returns its output and the number of samples taken."""
    settings = {
        "LD_PRELOAD": "libprofiler.so.0",
        "CPUPROFILE": str(profile),
        "CPUPROFILE_FREQUENCY": str(DEFAULT_RATE),
    }
    done = run(*command, env=settings)
    counts = re.findall(r"PROFILE: interrupts/evictions/bytes = (\d+)", done.stderr)
    if not counts:
        raise BenchmarkError(f"gperftools recorded nothing:\n{done.stderr}")
    return done.stdout, max(map(int, counts))
