"""The cost of a begin and end pair, over that of two bare reads of the same clock.

Short rounds of pairs alternate with rounds of bare reads, and a figure is the median of their
ratios. PETSc's nested log runs the same shapes against its own clock, MPI_Wtime.
"""

from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import NESTPROF, ROOT, RUNTIME, Figure

# The shape's name in the program, its title, its target, and whether PETSc can run it.
SHAPES = [
    ("hot", "one hot timer", 1.15, True),
    ("in_turn", "1,000 children in turn", 1.15, True),
    ("recursion", "recursion 100 deep", 1.15, True),
    ("threads", "two threads", 1.15, False),
    ("at_random", "200 children in random order", 1.5, True),
    ("by_name", "by a name made at run time", 1.75, False),
]
PAIRS_PER_ROUND = 2000


def rounds(output: str) -> list[tuple[float, float]]:
    """The nanoseconds of two clock reads and of a pair, in each round."""
    return [(float(clock), float(pair)) for clock, pair in map(str.split, output.splitlines())]


def ratio(output: str) -> float:
    return median(pair / clock for clock, pair in rounds(output))


def recorded(program: Path, shape: str) -> str:
    profile = program.with_name(f"{shape}.nprof")
    output = harness.run(NESTPROF, "run", "-q", "--no-sample", "-o", profile, program, shape).stdout
    harness.check_calls(
        profile, PAIRS_PER_ROUND * len(rounds(output)), lambda row: row["depth"] > 0
    )
    return output


def build_with_petsc(folder: Path) -> Path:
    flags = harness.run("pkg-config", "--cflags", "--libs", "petsc", "mpi").stdout.split()
    folder.mkdir()
    return harness.compile_program("timer_pairs", folder, "-pthread", "-DWITH_PETSC", *flags)


def measure(folder: Path) -> list[Figure]:
    link = (f"-L{RUNTIME.parent}", f"-Wl,-rpath,{RUNTIME.parent}", "-lnestprof")
    ours = harness.compile_program("timer_pairs", folder, "-pthread", f"-I{ROOT}/include", *link)
    petsc = build_with_petsc(folder / "petsc")

    idle = harness.run(ours, "hot").stdout
    figures = [Figure("two clock reads", median(clock for clock, _ in rounds(idle)), "ns")]
    for shape, title, target, petsc_can in SHAPES:
        figures.append(Figure(title, ratio(recorded(ours, shape)), "x", under=target))
        if petsc_can:
            figures.append(Figure("  PETSc", ratio(harness.run(petsc, shape).stdout), "x"))
    return [*figures, Figure("linked but not recording", ratio(idle), "x", under=0.05)]
