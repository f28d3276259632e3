"""record_fixtures.py BUILD: records those of a new release into tests/fixtures/VERSION/.

Each is a profile, most with their run directory, and with what the program printed of itself.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import conda_forge
from support import ROOT

TESTS = ROOT / "tests"
FIXTURES = TESTS / "fixtures"
# So that nothing stored names this machine or its checkout.
HOST, JOB = "node1", Path("/tmp/hybrid-job")
NESTPROF = JOB / "nestprof/bin/nestprof"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]
SOURCES = ["programs/hybrid.cc", "analysis/programs/hanging.c", "programs/burn.h"]
SOURCES += ["project/programs/two_shares.py"]
SUMMARISED_RANKS = 200


def run(*command, **options):
    return subprocess.run(command, check=True, **options)


def prepare(build, nvtx):
    run("cmake", "--install", build, "--strip", "--prefix", "nestprof", stdout=subprocess.DEVNULL)
    shutil.copytree(nvtx, "nvtx3")
    for source in SOURCES:
        shutil.copy(TESTS / source, JOB)
    run("mpicxx", "-O2", "-g", "-fopenmp", "-DOMPI_SKIP_MPICXX", "-I.", "hybrid.cc", "-o", "hybrid")
    run("mpicc", "-O2", "-g", "-DWITH_MPI", "hanging.c", "-o", "hanging")


def start(name, *arguments):
    command = [NESTPROF, "run", "-q", "-o", f"{name}.nprof", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0)


def record(name, *arguments):
    """A folder in the profile's place makes `run` keep the run directory."""
    with start(name, *arguments) as launcher:
        while not Path(f"{name}.nprof.d").exists() and launcher.poll() is None:
            time.sleep(0.01)
        os.mkdir(f"{name}.nprof")
        Path(f"{name}.out").write_text(launcher.stdout.read())
    os.rmdir(f"{name}.nprof")


def record_and_kill(name, *arguments):
    """Of hanging.c, whose ranks print their pids as they begin to hang."""
    with start(name, *arguments) as launcher:
        ranks = [int(launcher.stdout.readline().split()[0]) for _ in range(2)]
        time.sleep(3)
        for pid in ranks:  # first, or they would react to the launcher's end
            os.kill(pid, signal.SIGKILL)
        os.killpg(launcher.pid, signal.SIGKILL)
    time.sleep(1)


def record_all(build, nvtx, folder):
    prepare(build, nvtx)
    os.environ.clear()
    os.environ.update(PATH=os.defpath, HOME=str(JOB), OMP_WAIT_POLICY="passive")
    os.environ.update(PYTHONPATH=f"{JOB}/nestprof/lib/python3/dist-packages")
    record("hybrid", "--event", "page-faults", *MPIRUN, "./hybrid")
    record("script", "python3", "two_shares.py")
    record_and_kill("killed", *MPIRUN, "./hanging", "restart")
    folder.mkdir()
    for name in ("hybrid", "script", "killed"):
        run(NESTPROF, "pack", f"{name}.nprof.d", "-o", folder / f"{name}.nprof")
        run("tar", "-czf", folder / f"{name}.nprof.d.tar.gz", f"{name}.nprof.d")
    for printed in JOB.glob("*.out"):
        shutil.copy(printed, folder)
    copies = ["--as-ranks", *["script.nprof"] * SUMMARISED_RANKS]
    run(NESTPROF, "convert", *copies, "--to", "nprof", "-o", "summarised.nprof", cwd=folder)


def main(build):
    build = Path(build).resolve()
    version = subprocess.check_output([build / "bin/nestprof", "--version"], text=True).split()[1]
    if (FIXTURES / version).exists():
        sys.exit(f"The fixtures of {version} exist, and are never recorded again.")
    toolkit = conda_forge.environment("nvtx", "cuda-nvtx-dev=12.4")
    (nvtx,) = toolkit.glob("targets/*/include/nvtx3")
    JOB.mkdir()
    try:
        os.chdir(JOB)
        record_all(build, nvtx, FIXTURES / version)
    finally:
        shutil.rmtree(JOB)


if __name__ == "__main__":
    if socket.gethostname() != HOST:
        rename = ["bwrap", "--dev-bind", "/", "/", "--unshare-uts", "--hostname", HOST]
        os.execvp("bwrap", [*rename, sys.executable, *sys.argv])
    main(*sys.argv[1:])
