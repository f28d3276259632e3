"""CPU time that sampling takes from a program 100 frames deep, at the default rate.

Each round runs five copies of the program: one under each profiler, one with an empty handler, and
two plain ones. They take turns on one CPU, so all suffer the same interrupts from the kernel and
the hypervisor, whose cost drifts by more than the overhead sought. An overhead is the median over
rounds of what is added. The empty handler shows the kernel's part of it, and the two plain copies
how small a difference the method can see.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import DEFAULT_RATE, NESTPROF, BenchmarkError, Figure

ROUNDS = 9
SECONDS = 0.5


def percent_taken(output: str) -> float:
    own, taken = map(float, output.split())
    return 100 * taken / own


def unprofiled(program: Path) -> float:
    return percent_taken(harness.run(program, str(SECONDS)).stdout)


def with_empty_handler(program: Path, handler: Path) -> float:
    settings = {"LD_PRELOAD": str(handler)}
    return percent_taken(harness.run(program, str(SECONDS), env=settings).stdout)


def under_nestprof(program: Path) -> tuple[float, int]:
    profile = program.with_suffix(".nprof")
    output = harness.run(NESTPROF, "run", "-q", "-o", profile, program, str(SECONDS)).stdout
    info = harness.profile_info(profile)
    if not info["samples"] or info["whole_stacks"] < 0.95:
        raise BenchmarkError("nestprof did not record whole stacks, so its cost means nothing")
    return percent_taken(output), info["samples"]


def under_gperftools(program: Path) -> tuple[float, int]:
    profile = program.with_suffix(".prof")
    output, samples = harness.run_with_gperftools(program, str(SECONDS), profile=profile)
    return percent_taken(output), samples


def summarise(runs: list[tuple[float, int]], baselines: list[float]) -> tuple[float, float]:
    """The overhead in percent, and the rate achieved in Hz."""
    added = [percent - baseline for (percent, _), baseline in zip(runs, baselines, strict=True)]
    return median(added), median(samples for _, samples in runs) / SECONDS


def measure(folder: Path) -> list[Figure]:
    program = harness.compile_program("interrupted", folder)
    flags = ("-shared", "-fPIC", f"-DRATE={DEFAULT_RATE}")
    handler = harness.compile_program("empty_handler", folder, *flags)
    baselines, our_runs, their_runs, floors, repeats = [], [], [], [], []
    one_cpu = {max(os.sched_getaffinity(0))}
    with ThreadPoolExecutor(5, initializer=os.sched_setaffinity, initargs=(0, one_cpu)) as pool:
        for _ in range(ROUNDS):
            our_run = pool.submit(under_nestprof, program)
            their_run = pool.submit(under_gperftools, program)
            floor = pool.submit(with_empty_handler, program, handler)
            baseline, repeat = pool.map(unprofiled, [program, program])
            our_runs.append(our_run.result())
            their_runs.append(their_run.result())
            baselines.append(baseline)
            floors.append(floor.result() - baseline)
            repeats.append(repeat - baseline)
    ours, our_rate = summarise(our_runs, baselines)
    theirs, their_rate = summarise(their_runs, baselines)
    if theirs <= 0:
        raise BenchmarkError("this machine is too noisy to show even gperftools' overhead")
    return [
        Figure("noise (no profiler against no profiler)", abs(median(repeats)), "%"),
        Figure(f"nestprof's rate, asked for {DEFAULT_RATE}", our_rate, "Hz"),
        Figure(f"gperftools' rate, asked for {DEFAULT_RATE}", their_rate, "Hz"),
        Figure("the floor (an empty handler)", median(floors), "%"),
        Figure("nestprof's overhead", ours, "%", under=1),
        Figure("gperftools' overhead", theirs, "%"),
        Figure("nestprof / gperftools", ours / theirs, "x", under=1 / 3),
    ]
