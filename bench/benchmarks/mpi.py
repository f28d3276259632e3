"""What the shim adds to an MPI call, over two bare reads of the clock, on one rank."""

from pathlib import Path

from bench import harness
from bench.benchmarks.timers import ratio, rounds
from bench.harness import NESTPROF, Figure

CALLS_PER_ROUND = 2000


def recorded(program: Path, call: str) -> str:
    profile = program.with_name(f"{call}.nprof")
    output = harness.run(NESTPROF, "run", "-q", "--no-sample", "-o", profile, program, call).stdout
    made = CALLS_PER_ROUND * len(rounds(output))
    harness.check_calls(profile, made, lambda row: row["name"] == f"MPI_{call.title()}")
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
