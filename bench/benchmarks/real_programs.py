"""CPU time that everything together adds to real programs.

Three copies of the same work take short turns on the same CPUs: one under `nestprof run` and two
without. So a figure has all that happens inside the program, the cache lines that it loses, and the
time that its ranks and threads spin for one another. It is the median over rounds, against the mean
of the plain copies; one of those against the other shows the noise. A run with next to no work
gives the cost of starting, which is shown apart. Packing is left out.

The watcher and the meter go by the wall clock, so their time comes from a run that is not stopped.
Geant4 runs when $NESTPROF_G4MUON names a build of programs/g4muon.cc.
"""

import os
import random
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from bench import harness, turns
from bench.harness import DEFAULT_RATE, NESTPROF, ROOT, BenchmarkError, Figure, Word

ROUNDS = 3
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_ess_base_forward_signals": "none",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}


@dataclass
class Workload:
    name: str
    cpus: int
    command: list[Word]
    # The command's last word: for next to no work, and for about 3 s of it.
    idle: Word
    busy: Word


def write_proteins(folder: Path, count: int) -> Path:
    """A family of related sequences to align."""
    draw, letters = random.Random(1), "ACDEFGHIKLMNPQRSTVWY"
    family = [draw.choices(letters, k=400)]
    while len(family) < count:
        parent = draw.choice(family)
        family.append([draw.choice(letters) if draw.random() < 0.1 else old for old in parent])
    path = folder / f"{count}.fasta"
    path.write_text("".join(f">{i}\n{''.join(protein)}\n" for i, protein in enumerate(family)))
    return path


def workloads(folder: Path) -> list[Workload]:
    melt = ROOT / "tests" / "programs" / "melt.lammps"
    lammps: list[Word] = ["mpirun", "-n", "2", "lmp", "-in", melt, "-log", "none", "-var", "steps"]
    python = harness.conda_program("python", "numpy")
    waves: list[Word] = [python, ROOT / "bench" / "programs" / "numpy_waves.py"]
    few, many = write_proteins(folder, 4), write_proteins(folder, 200)
    chosen = [
        Workload("LAMMPS with MPI", 2, lammps, "1", "2000"),
        Workload("NumPy", 1, waves, "1", "2000"),
        Workload("Clustal with OpenMP", 2, ["clustalo", "--threads=2", "--full", "-i"], few, many),
    ]
    if g4muon := os.environ.get("NESTPROF_G4MUON"):
        chosen.insert(0, Workload("Geant4", 1, [Path(g4muon).resolve()], "0", "3"))
    return chosen


def cpu_seconds(output: str) -> tuple[float, float]:
    """The program's and its parent's, from the last line of programs/cpu_times.c."""
    own, outside = output.rpartition("\nmeasured ")[2].split()[:2]
    return float(own), float(outside)


def require_samples(profile: Path, seconds: float) -> None:
    info = harness.profile_info(profile)
    if info["samples"] < 0.75 * DEFAULT_RATE * seconds or info["whole_stacks"] < 0.95:
        raise BenchmarkError("nestprof lacks samples or whole stacks, so its cost means nothing")


def compare(workload: Workload, cpu_times: Path, profile: Path) -> list[Figure]:
    cpus = sorted(os.sched_getaffinity(0))[-workload.cpus :]
    pinned: list[Word] = ["taskset", "--cpu-list", ",".join(map(str, cpus))]
    plain = [*pinned, cpu_times, *workload.command]
    profiled = [*pinned, NESTPROF, "run", "-q", "-o", profile, cpu_times, *workload.command]

    def seconds_in_turns(work: Word) -> list[float]:
        outputs = turns.run([[*each, work] for each in (plain, profiled, plain)], SETTINGS)
        return [cpu_seconds(output)[0] for output in outputs]

    own, outside = cpu_seconds(harness.run(*profiled, workload.busy, env=SETTINGS).stdout)
    starts, added, noise = [], [], []
    for _ in range(ROUNDS):
        idle, busy = seconds_in_turns(workload.idle), seconds_in_turns(workload.busy)
        first, ours, second = (whole - start for whole, start in zip(busy, idle, strict=True))
        require_samples(profile, ours)
        starts.append(idle[1] - (idle[0] + idle[2]) / 2)
        added.append(100 * (2 * ours / (first + second) - 1))
        noise.append(100 * (second / first - 1))
    return [
        Figure(f"{workload.name}: nestprof adds", median(added), "%", under=1.5),
        Figure("  noise (no profiler against no profiler)", abs(median(noise)), "%", under=0.5),
        Figure("  and once, at the start", 1e3 * median(starts), "ms"),
        Figure("  the watcher and the meter, outside it", 100 * outside / own, "%"),
    ]


def measure(folder: Path) -> list[Figure]:
    cpu_times = harness.compile_program("cpu_times", folder)
    profile = folder / "real.nprof"
    return [figure for each in workloads(folder) for figure in compare(each, cpu_times, profile)]
