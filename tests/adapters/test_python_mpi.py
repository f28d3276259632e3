"""mpi4py and petsc4py at work, on conda-forge's current Open MPI and MPICH."""

import json

import pytest

import conda_forge
from mpi_jobs import counted
from support import BINARY, PROGRAMS, execute
from timers import Table


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_calls_and_events_are_counted(nestprof, mpi):
    packages = ("python=3.12", mpi, "mpi4py", "petsc4py", "petsc=*=real*")
    programs = conda_forge.environment(mpi, *packages) / "bin"
    profile = nestprof.directory / "job.nprof"
    launch = [programs / "mpirun", *["--oversubscribe"] * (mpi == "openmpi"), "-n", 2]
    run = [BINARY, "run", "-q", "-o", profile, programs / "python", PROGRAMS / "python_mpi.py"]
    printed = json.loads(execute([*launch, *run], cwd=nestprof.directory).stdout)

    calls = counted(nestprof, profile, 1)
    assert calls["Messages", "Sendrecv"] == (1, 1, 32, 0)
    assert calls["Messages", "Alltoallv"] == (1, 1, 16, 0)
    assert calls["Messages", "Iallgather"] == (1, 1, 16, 0)
    assert calls["Messages", "Allreduce"] == (3, 3, 96, 3)
    assert (("Messages", "Isendrecv_replace") in calls) == printed["has_isendrecv"]

    table = Table(nestprof, profile, "--rank", 0)
    assert table.blamed == []
    for event, logged in printed["events"].items():
        rows = [row for path, row in table.listed if (path[0], path[-1]) == ("Solve", event)]
        assert sum(row["calls"] for row in rows) == logged["count"] > 0
        assert sum(row["flops"] for row in rows) == logged["flops"]
