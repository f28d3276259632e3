"""Size of a real program's profile, and the time from its last sample to a first report.

The program is Geant4 when $NESTPROF_G4MUON names a build of programs/g4muon.cc, else LAMMPS.
"""

import os
import shutil
from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import NESTPROF, ROOT, RUNTIME, Figure, Word

ROUNDS = 5


def workload() -> tuple[str, list[Word]]:
    if g4muon := os.environ.get("NESTPROF_G4MUON"):
        return "Geant4", [Path(g4muon).resolve(), "10"]
    melt = ROOT / "tests" / "programs" / "melt.lammps"
    lmp = shutil.which("lmp") or "lmp"
    return "LAMMPS", [lmp, "-in", melt, "-log", "none", "-var", "steps", "3000"]


def pack_and_report_seconds(run_directory: Path, profile: Path) -> float:
    packing = harness.wall_seconds(NESTPROF, "pack", run_directory, "-o", profile)
    return packing + harness.wall_seconds(NESTPROF, "report", profile)


def measure(folder: Path) -> list[Figure]:
    name, command = workload()
    our_profile, their_profile = folder / "packed.nprof", folder / "gperftools.prof"
    # Without `nestprof run`, which would pack the run directory before it could be timed.
    run_directory = folder / "run.d"
    run_directory.mkdir()
    settings = {"NESTPROF_RUN_DIR": str(run_directory), "NESTPROF_RUN_ID": "benchmark"}
    harness.run(*command, env={"LD_PRELOAD": str(RUNTIME), **settings})
    harness.run_with_gperftools(*command, profile=their_profile)

    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(pack_and_report_seconds(run_directory, our_profile))
        theirs.append(harness.wall_seconds("google-pprof", "--text", command[0], their_profile))
    # Only under `run` does a profile hold the waits and the job's memory too.
    harness.run(NESTPROF, "run", "-q", "-o", our_profile, *command)
    whole_stacks = harness.profile_info(our_profile)["whole_stacks"]
    return [
        Figure(f"{name}: whole stacks", 100 * whole_stacks, "%", at_least=99.5),
        Figure("nestprof's profile", our_profile.stat().st_size / 1000, "KB", under=200),
        Figure("gperftools' profile, without names", their_profile.stat().st_size / 1000, "KB"),
        Figure("nestprof pack, then report", median(ours), "s"),
        Figure("google-pprof --text", median(theirs), "s"),
        Figure("google-pprof / nestprof", median(theirs) / median(ours), "x", at_least=10),
    ]
