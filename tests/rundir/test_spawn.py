"""Ranks that MPI_Comm_spawn starts are ranks of their own, or are said to be missing."""

import sys

import pytest

import conda_forge
import support

FUTURES = """
import glob, os, time
from mpi4py.futures import MPIPoolExecutor
def work(seconds):
    start = time.process_time()
    while time.process_time() - start < seconds:
        sum(range(10000))
if __name__ == "__main__":
    with MPIPoolExecutor(2) as pool:
        list(pool.map(work, [0.1] * 4))
    # A singleton's end kills the workers that are still on their way out.
    while any(os.path.exists("/proc/" + name[7:]) for name in glob.glob("worker-*")):
        time.sleep(0.02)
else:
    open(f"worker-{os.getpid()}", "w").close()
"""

# Open MPI's worlds reach each other over TCP alone.
LOOPBACK = {"OMPI_MCA_btl": "self,vader,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
OPEN_MPI = ["mpirun.openmpi", "--oversubscribe", "-n", 1]


@pytest.fixture(params=["openmpi", "mpich"])
def job(request, build_program):
    """The launcher's words for one rank, and the program."""
    if request.param == "openmpi":
        return OPEN_MPI, build_program("spawner.c", compiler="mpicc.openmpi")
    prefix = conda_forge.environment("spawning-mpich", "mpich")  # Debian's cannot spawn
    flags = f"-I{prefix}/include -L{prefix}/lib -Wl,-rpath,{prefix}/lib -lmpi"
    return [prefix / "bin" / "mpirun", "-n", 1], build_program("spawner.c", flags)


def facts(nestprof, profile):
    info = nestprof.json("info", profile)
    return info["ranks"], info["complete"], " ".join(info["warnings"])


@pytest.mark.parametrize(("how", "last"), [("twice", 4), ("multiple", 2)])
def test_spawned_ranks_follow_the_jobs_own(nestprof, job, how, last):
    launcher, program = job
    run = nestprof.record(*launcher, program, how, env=LOOPBACK)
    ranks, complete, warnings = facts(nestprof, run)
    assert (ranks, complete) == (last + 1, True)
    assert f"MPI_Comm_spawn started ranks 1-{last}" in warnings and "added up" not in warnings
    lines = [line.split() for line in run.stdout.splitlines()]
    assert len(lines) == ranks
    for world, rank, seconds in lines:
        number = max(2 * int(world) - 1, 0) + int(rank)
        rows = nestprof.rows(run, "--metric", "cpu", "--rank", number)
        assert rows["work"]["total"] == pytest.approx(float(seconds), rel=0.2, abs=0.04)


@pytest.mark.parametrize("how", ["once", "multiple"])
@pytest.mark.in_turn("how")
def test_ranks_spawned_outside_the_run_are_said_to_be_missing(nestprof, tmp_path, job, how):
    launcher, program = job
    command = [*launcher, support.BINARY, "run", "-q", "-o", "job.nprof", program, how]
    support.execute(command, cwd=tmp_path, env=LOOPBACK)
    ranks, complete, warnings = facts(nestprof, "job.nprof")
    assert (ranks, complete) == (1, False)
    assert "the ranks that it spawned are missing" in warnings


@pytest.mark.parametrize("launcher", [OPEN_MPI, []], ids=["mpirun", "singleton"])
def test_mpi4py_futures_has_its_workers_recorded(nestprof, tmp_path, require, launcher):
    require("mpi4py")
    (tmp_path / "futures.py").write_text(FUTURES)
    env = LOOPBACK | {"OMPI_MCA_rmaps_base_oversubscribe": 1}
    run = nestprof.record(*launcher, sys.executable, "futures.py", env=env)
    ranks, complete, warnings = facts(nestprof, run)
    assert (ranks, complete) == (3, True), warnings
    assert "MPI_Comm_spawn started ranks 1-2" in warnings
    assert not list(tmp_path.glob("*.d"))
