"""What `run` costs a script of short commands, packing included, and what it adds before main.

The baseline preloads as many empty libraries as nestprof has, since no preloaded profiler can avoid
the loader's work. The two take turns, and a figure is the median of the rounds' ratios.
"""

import time
from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import NESTPROF, RUNTIME, BenchmarkError, Figure

COMMANDS = 1000
ROUNDS = 9
STARTS = 101
SCRIPT = f"i=0; while [ $i -lt {COMMANDS} ]; do /bin/true; i=$((i + 1)); done"


def empty_libraries(folder: Path) -> str:
    """A value for LD_PRELOAD."""
    libraries = [folder / f"empty-{ours.name}" for ours in RUNTIME.parent.glob("libnestprof*.so")]
    for library in libraries:
        harness.run("cc", "-shared", "-x", "c", "/dev/null", "-o", library)
    return ":".join(map(str, libraries))


def script_ratio(shell: str, preload: str, profile: Path) -> float:
    empty = harness.wall_seconds("env", f"LD_PRELOAD={preload}", shell, "-c", SCRIPT)
    ours = harness.wall_seconds(NESTPROF, "run", "-q", "-o", profile, shell, "-c", SCRIPT)
    if harness.profile_info(profile)["threads"] != COMMANDS + 1:
        raise BenchmarkError("nestprof did not record every command, so its cost means nothing")
    return ours / empty


def seconds_to_main(*command: harness.Word) -> float:
    start = time.clock_gettime(time.CLOCK_MONOTONIC)
    return float(harness.run(*command).stdout) - start


def start_ratio(program: Path, profile: Path) -> float:
    alone = seconds_to_main(program)
    ours = seconds_to_main(NESTPROF, "run", "-q", "-o", profile, program)
    return (ours - alone) / harness.wall_seconds("/bin/true")


def measure(folder: Path) -> list[Figure]:
    preload = empty_libraries(folder)
    program = harness.compile_program("main_reached", folder)
    profile = folder / "output" / "script.nprof"
    profile.parent.mkdir()
    figures = [
        Figure(
            f"{COMMANDS} commands in {shell} / empty libraries",
            median(script_ratio(shell, preload, profile) for _ in range(ROUNDS)),
            "x",
            under=1.2,
        )
        for shell in ("dash", "bash")
    ]
    start = median(start_ratio(program, profile) for _ in range(STARTS))
    litter = [path for path in profile.parent.iterdir() if path != profile]
    return [
        *figures,
        Figure("added before main / running true", start, "x", under=5),
        Figure("files left beside the profile", len(litter), "", under=1),
    ]
