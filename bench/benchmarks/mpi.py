"""What the shim adds to an MPI call, over two bare reads of the clock, on one rank."""

import json
from pathlib import Path

from bench import harness
from bench.benchmarks.timers import ratio, rounds
from bench.harness import NESTPROF, BenchmarkError, Figure

CALLS_PER_ROUND = 2000


def recorded(program: Path, call: str) -> str:
    profile = program.with_name(f"{call}.nprof")
    output = harness.run(NESTPROF, "run", "-q", "--no-sample", "-o", profile, program, call).stdout
    table = harness.run(NESTPROF, "timers", profile, "--threshold", "0", "--format", "json").stdout
    name = f"MPI_{call.title()}"
    calls = sum(row["calls"] for row in json.loads(table)["rows"] if row["name"] == name)
    made = CALLS_PER_ROUND * len(rounds(output))
    if calls != made:
        raise BenchmarkError(f"{name}: nestprof recorded {calls} of {made} calls")
    return output


def measure(folder: Path) -> list[Figure]:
    figures = []
    for title, package in (("Open MPI", "ompi-c"), ("MPICH", "mpich")):
        flags = harness.run("pkg-config", "--cflags", "--libs", package).stdout.split()
        (folder / package).mkdir()
        program = harness.compile_program("mpi_calls", folder / package, *flags)
        for call in ("wait", "allreduce", "sendrecv"):
            cost = ratio(recorded(program, call))
            figures.append(Figure(f"{title}, MPI_{call.title()}", cost, "x", under=1.5))
    return figures
