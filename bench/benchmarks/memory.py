"""Resident memory that the runtime adds to LAMMPS, in a run and in one ten times as long.

The figures are the program's own peaks, without those of the launcher, which packs afterwards.
"""

import shutil
from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import NESTPROF, ROOT, Figure, Word

ROUNDS = 3
STEPS = 300
KILOBYTES_PER_MEGABYTE = 1e6 / 1024


def peak_megabytes(folder: Path, steps: int, *wrapper: Word) -> float:
    """LAMMPS prints its own status, by a shell whose parent it is."""
    melt = (ROOT / "tests" / "programs" / "melt.lammps").read_text()
    (folder / "peak.sh").write_text("grep VmHWM /proc/$PPID/status\n")
    (folder / "in").write_text(f"{melt}shell . {folder}/peak.sh\n")
    command = [shutil.which("lmp") or "lmp", "-in", str(folder / "in"), "-log", "none"]
    output = harness.run(*wrapper, *command, "-screen", "none", "-var", "steps", str(steps)).stdout
    return int(output.split()[1]) / KILOBYTES_PER_MEGABYTE


def measure(folder: Path) -> list[Figure]:
    wrapper: list[Word] = [NESTPROF, "run", "-q", "-o", folder / "melt.nprof"]
    alone = median(peak_megabytes(folder, STEPS) for _ in range(ROUNDS))
    profiled = median(peak_megabytes(folder, STEPS, *wrapper) for _ in range(ROUNDS))
    long_alone = peak_megabytes(folder, 10 * STEPS)
    long_profiled = peak_megabytes(folder, 10 * STEPS, *wrapper)
    return [
        Figure("LAMMPS alone", alone, "MB"),
        Figure(f"added in {STEPS} steps", profiled - alone, "MB", under=8),
        Figure(f"added in {10 * STEPS} steps", long_profiled - long_alone, "MB", under=8),
    ]
