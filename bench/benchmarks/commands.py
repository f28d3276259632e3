"""What `run` costs a script of short commands, packing included, and what it adds before main.

The baseline preloads as many empty libraries as nestprof has, since no preloaded profiler can avoid
the loader's work. The two take turns, and a figure is the median of the rounds' ratios.
"""

import os
import resource
import time
from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import NESTPROF, BenchmarkError, Figure

COMMANDS = 1000
ROUNDS = 5
STARTS = 301
SCRIPT = f"i=0; while [ $i -lt {COMMANDS} ]; do /bin/true; i=$((i + 1)); done"


def empty_libraries(folder: Path) -> str:
    """A value for LD_PRELOAD, with one library for each that `run` puts there."""
    shown = harness.run(NESTPROF, "run", "-q", "-o", "/dev/null", "printenv", "LD_PRELOAD")
    libraries = [folder / f"empty-{Path(ours).name}" for ours in shown.stdout.strip().split(":")]
    for library in libraries:
        harness.run("cc", "-shared", "-x", "c", "/dev/null", "-o", library)
    return ":".join(map(str, libraries))


def wall_and_cpu_seconds(*command: harness.Word) -> tuple[float, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall = harness.wall_seconds(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def script_figures(shell: str, preload: str, profile: Path) -> list[Figure]:
    """On a busy machine wall time is mostly waiting for a core, so CPU time is given too."""
    wall, cpu = [], []
    for _ in range(ROUNDS):
        empty = wall_and_cpu_seconds("env", f"LD_PRELOAD={preload}", shell, "-c", SCRIPT)
        ours = wall_and_cpu_seconds(NESTPROF, "run", "-q", "-o", profile, shell, "-c", SCRIPT)
        wall.append(ours[0] / empty[0])
        cpu.append(ours[1] / empty[1])
    if harness.profile_info(profile)["threads"] != COMMANDS + 1:
        raise BenchmarkError("nestprof did not record every command, so its cost means nothing")
    return [
        Figure(f"{shell} / empty libraries, {kind} time", median(ratios), "x")
        for kind, ratios in (("wall", wall), ("CPU", cpu))
    ]


def spawn(*command: harness.Word) -> tuple[float, float, bytes]:
    """The start, the end and the output. `subprocess` would add half of what `true` takes."""
    variables = dict(os.environb)
    reader, writer = os.pipe()
    actions = [(os.POSIX_SPAWN_DUP2, writer, 1)]
    words = [os.fsencode(word) for word in command]
    start = time.clock_gettime(time.CLOCK_MONOTONIC)
    _, status = os.waitpid(os.posix_spawn(words[0], words, variables, file_actions=actions), 0)
    end = time.clock_gettime(time.CLOCK_MONOTONIC)
    os.close(writer)
    with open(reader, "rb") as output:
        if status:
            raise BenchmarkError(f"{command[0]} failed")
        return start, end, output.read()


def seconds_to_main(*command: harness.Word) -> float:
    start, _, output = spawn(*command)
    return float(output) - start


def seconds_to_end(*command: harness.Word) -> float:
    start, end, _ = spawn(*command)
    return end - start


def start_ratio(program: Path, profile: Path) -> float:
    """Takes the best of each: so short a time is either undisturbed or many times too long."""
    alone, ours, true = [], [], []
    for _ in range(STARTS):
        alone.append(seconds_to_main(program))
        ours.append(seconds_to_main(NESTPROF, "run", "-q", "-o", profile, program))
        true.append(seconds_to_end("/bin/true"))
    return (min(ours) - min(alone)) / min(true)


def measure(folder: Path) -> list[Figure]:
    preload = empty_libraries(folder)
    program = harness.compile_program("main_reached", folder)
    profile = folder / "output" / "script.nprof"
    profile.parent.mkdir()
    figures = [*script_figures("dash", preload, profile), *script_figures("bash", preload, profile)]
    start = start_ratio(program, profile)
    litter = [path for path in profile.parent.iterdir() if path != profile]
    return [
        *figures,
        Figure("added before main / running true", start, "x", under=5),
        Figure("files left beside the profile", len(litter), "", under=1),
    ]
