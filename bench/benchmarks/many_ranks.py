"""Packing and reading 10,000 ranks of 2,000 paths, and one profile of 5 million nodes."""

import filecmp
import os
import shutil
import struct
from dataclasses import dataclass
from pathlib import Path

from bench import harness
from bench.harness import BUILD, NESTPROF, BenchmarkError, Figure, Word

PATHS = 2000
VIEWS = ("report", "top", "timers", "ranks")
ROUNDS = 15
MPI_SETTINGS = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass
class Cost:
    seconds: float
    megabytes: float  # at the peak of the largest process


def cost_of(*command: Word) -> Cost:
    done = harness.run("time", "--format=%e %M", *command, env=MPI_SETTINGS)
    seconds, kibibytes = done.stderr.split()[-2:]
    return Cost(float(seconds), int(kibibytes) * 1024 / 1e6)


def generate(folder: Path, ranks: int, paths: int) -> Path:
    directory = folder / f"{ranks}.nprof.d"
    harness.run(BUILD / "bench" / "generate_run", directory, str(ranks), str(paths))
    return directory


def least_cost(*command: Word) -> Cost:
    return min((cost_of(*command) for _ in range(3)), key=lambda cost: cost.seconds)


def view_figures(view: str, few: Path, many: Path) -> list[Figure]:
    rounds = [
        [harness.wall_seconds(NESTPROF, view, profile) for profile in (few, many)]
        for _ in range(ROUNDS)
    ]
    on_few, on_many = (min(times[side] for times in rounds) for side in (0, 1))
    return [
        Figure(f"{view} on 10,000 ranks", 1000 * on_many, "ms"),
        Figure(f"{view}: 10,000 ranks / 100 ranks", on_many / on_few, "x", under=3),
    ]


def page_figures(name: str, profile: Path) -> list[Figure]:
    page = profile.with_suffix(".html")
    cost = least_cost(NESTPROF, "html", profile, "-o", page)
    return [
        Figure(f"{name}: the page", page.stat().st_size / 1e6, "MB", under=10),
        Figure(f"{name}: writing the page", cost.seconds, "s", under=5),
        Figure(f"{name}: the page's largest process", cost.megabytes, "MB"),
    ]


def team_figures(directory: Path, profile: Path) -> list[Figure]:
    other, cores = directory.with_name("other.nprof"), sorted(os.sched_getaffinity(0))
    starters = {
        "one core": ["taskset", "-c", str(cores[0])],
        "mpirun -n 2": ["mpirun", "--oversubscribe", "-n", "2"],
    }
    figures = []
    for name, starter in starters.items():
        cost = cost_of(*starter, NESTPROF, "pack", directory, "-o", other)
        if not filecmp.cmp(other, profile, shallow=False):
            raise BenchmarkError(f"{name} packed another file")
        figures.append(Figure(f"pack 10,000 ranks, {name}", cost.seconds, "s"))
    return figures


def extra_records_size(profile: Path) -> int:
    """The bytes of the sections that are of some ranks, but of no table."""
    data, none = profile.read_bytes(), 0xFFFFFFFF
    (count,) = struct.unpack_from("<I", data, len(data) - 16)
    entries = struct.iter_unpack("<4s7I", data[-16 - 32 * count : -16])
    return sum(size for _, _, table, rank, _, _, size, _ in entries if table == none != rank)


def rank_figures(folder: Path) -> list[Figure]:
    few, some, many = (generate(folder, ranks, PATHS) for ranks in (100, 1000, 10000))
    os.sync()
    _, of_some, of_many = (least_cost(NESTPROF, "pack", run) for run in (few, some, many))
    profile = many.with_suffix("")
    size, extra = profile.stat().st_size, extra_records_size(profile)
    figures = [
        Figure("the run directory", sum(f.stat().st_size for f in many.iterdir()) / 1e6, "MB"),
        Figure("the packed file", size / 1e6, "MB"),
        Figure("for each path of each rank", (size - extra) / (10000 * PATHS), "B", under=6),
        Figure("for each rank's timeline, messages and waits", extra / 10000 / 1e3, "KB"),
        Figure("pack 10,000 ranks", of_many.seconds, "s"),
        Figure(
            "pack: 10,000 ranks / 1,000 ranks", of_many.seconds / of_some.seconds, "x", under=12
        ),
        Figure("pack 1,000 ranks: memory", of_some.megabytes, "MB"),
        Figure("pack 10,000 ranks: memory", of_many.megabytes, "MB", under=500),
        *team_figures(many, profile),
    ]
    shutil.rmtree(many)
    for view in VIEWS:
        figures += view_figures(view, few.with_suffix(""), profile)
    unsummarised = least_cost(NESTPROF, "top", profile, "--under", "solver")
    figures.append(Figure("top --under, which has no summary", unsummarised.seconds, "s", under=1))
    return figures + page_figures("10,000 ranks", profile)


def node_figures(folder: Path) -> list[Figure]:
    directory = generate(folder, 1, 2_500_000)  # half of the nodes have samples
    profile = directory.with_suffix("")
    packing, top = cost_of(NESTPROF, "pack", directory), cost_of(NESTPROF, "top", profile)
    return [
        Figure("5 million nodes: pack", packing.seconds, "s"),
        Figure("5 million nodes: pack's memory", packing.megabytes, "MB", under=500),
        Figure("5 million nodes: top", top.seconds, "s"),
        *page_figures("5 million nodes", profile),
    ]


def measure(folder: Path) -> list[Figure]:
    return rank_figures(folder) + node_figures(folder)
