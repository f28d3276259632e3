"""The MPI shim counts calls, messages, bytes and reductions exactly, in every binding."""

import sys

import pytest

import conda_forge
from mpi_jobs import EMPTY, counted, on_two_ranks
from support import execute
from timers import LINK, Table


def each(calls, messages=0, volume=0, reductions=0):
    """The same on both ranks."""
    return [(calls, messages, volume, reductions)] * 2


NONE = None
# By timer and function: calls, messages, bytes and reductions on rank 0 and on rank 1.
C_CALLS = {
    "point_to_point": {
        "Send": [(1, 1, 40, 0), NONE],
        "Recv": [NONE, EMPTY],
        "Ssend": each(1),
        "Irecv": each(2),
        "Isend": each(2, 2, 16 + 24),
        "Wait": each(4),
        "Sendrecv": each(1, 1, 0),
    },
    "persistent": {
        "Recv_init": each(1),
        "Startall": each(1, 1, 12),
        "Start": each(2, 1, 12),
        "Waitall": each(2),
        "Request_free": each(2),
    },
    "rooted": {
        "Bcast": [EMPTY, (1, 1, 28, 0)],
        "Reduce": each(1, 1, 24, 1),
        "Gather": each(1, 1, 8),
        "Gatherv": [(1, 1, 8, 0), (1, 1, 12, 0)],
        "Scatter": [(1, 1, 16, 0), EMPTY],
        "Scatterv": [(1, 1, 20, 0), EMPTY],
    },
    "everyone": {
        "Iallreduce": each(1, 1, 32, 1),
        "Wait": each(1),
        "Scan": each(1, 1, 4, 1),
        "Allgather": each(1, 1, 12),
        "Allgatherv": [(1, 1, 8, 0), (1, 1, 12, 0)],
        "Alltoall": each(1, 1, 24),
        "Alltoallv": each(1, 1, 16),
        "Alltoallw": each(1, 1, 16 + 8),
        "Reduce_scatter": each(1, 1, 20, 1),
        "Reduce_scatter_block": each(1, 1, 24, 1),
    },
    "communicators": {
        "Cart_create": each(1),
        "Neighbor_alltoall": each(1, 1, 24),
        "Graph_create": each(1),
        "Neighbor_alltoallv": each(1, 1, 8),
        "Intercomm_create": each(1),
        "Bcast": [(1, 1, 20, 0), EMPTY],
        "Reduce": [(1, 0, 0, 1), (1, 1, 20, 1)],
        "Comm_free": each(3),
    },
    "windows_and_files": {
        "Win_allocate": each(1),
        "Win_fence": each(2),
        "Put": each(1, 1, 16),
        "Get": each(1, 1, 24),
        "Fetch_and_op": each(1, 1, 4),
        "Win_free": each(1),
        "File_open": each(1),
        "File_write_at_all": each(1, 1, 80),
        "File_read": each(1, 1, 16),
        "File_close": each(1),
    },
    "callback": {"Allreduce": each(1, 1, 8, 1)},
    "errors": {"Ssend": each(1), "Send": each(2), "Barrier": each(1)},
    "errors/deeper_barrier": {"Barrier": each(1)},
    "": {"Init": each(1), "Finalize": each(1)},
}
FORTRAN_CALLS = {
    "Init": each(1),
    "Allreduce": each(1, 1, 32, 1),
    "Allgather": each(1, 1, 24),
    "Allgatherv": [(1, 1, 8, 0), (1, 1, 24, 0)],
    "Alltoallv": each(1, 1, 32),
    "Alltoallw": each(1, 1, 8 + 16),
    "Scatterv": [(1, 1, 32, 0), EMPTY],
    "Reduce_scatter": each(1, 1, 32, 1),
    "Bcast": [EMPTY, (1, 1, 40, 0)],
    "Send": each(1),
    "Send_init": each(1),
    "Recv_init": each(1),
    "Startall": each(1, 1, 16),
    "Waitall": each(1),
    "Request_free": each(2),
    "File_open": each(1),
    "File_close": each(1),
    "Barrier": each(1),
    "Finalize": each(1),
}


@pytest.fixture
def program(build_program, mpi):
    return build_program("mpi_counts.c", LINK, f"mpicc.{mpi}")


def assert_counts(nestprof, profile, expected):
    for rank in (0, 1):
        assert counted(nestprof, profile, rank) == {
            (timer, name): ranks[rank]
            for timer, functions in expected.items()
            for name, ranks in functions.items()
            if ranks[rank]
        }


def test_c(nestprof, mpi, program):
    profile = on_two_ranks(nestprof, mpi, program)
    assert_counts(nestprof, profile, C_CALLS)
    table = Table(nestprof, profile)
    assert table.blamed == []
    assert table["callback", "MPI_Allreduce", "operator"]["calls"] > 0
    assert nestprof("top", profile, "--metric", "user.bytes").returncode == 0


def test_an_mpi_that_is_loaded_privately(nestprof, build_program, mpi):
    library = build_program("mpi_counts.c", LINK, f"mpicc.{mpi}", shared=True)
    runner = build_program("plugin_runner.c", "-D_GNU_SOURCE -ldl")
    profile = on_two_ranks(nestprof, mpi, runner, "n", library)
    assert_counts(nestprof, profile, C_CALLS)


@pytest.mark.parametrize("binding", ["USE_HEADER", "USE_MODULE", "USE_F08"])
def test_fortran(nestprof, build_program, mpi, binding):
    flags = f"-D{binding} -fallow-argument-mismatch"
    profile = on_two_ranks(nestprof, mpi, build_program("mpi_counts.F90", flags, f"mpif90.{mpi}"))
    assert_counts(nestprof, profile, {"": FORTRAN_CALLS})
    assert (nestprof.directory / "named in Fortran").exists()


@pytest.mark.parametrize("integers", [4, 8])
def test_fortran_with_intel_mpi(nestprof, build_program, require, integers):
    """The package has no headers, but MPICH's have the same constants."""
    intel = conda_forge.environment("impi", "impi_rt")
    flags = execute(["pkg-config", "--cflags-only-I", require("mpich")]).stdout.split()
    flags += ["-fallow-argument-mismatch", f"-L{intel}/lib", f"-Wl,-rpath,{intel}/lib"]
    flags += ["-fdefault-integer-8", "-lmpi_ilp64"] * (integers == 8)
    program = build_program("mpi_counts.F90", [*flags, "-lmpifort", "-lmpi"], "gfortran")
    launch = (intel / "bin" / "mpiexec.hydra", "-launcher", "fork", "-n", 2)
    profile = nestprof.record(*launch, program, env={"I_MPI_FABRICS": "shm", "I_MPI_ROOT": intel})
    assert_counts(nestprof, profile, {"": FORTRAN_CALLS})


def test_samples_fall_under_the_call(nestprof, mpi, program):
    profile = on_two_ranks(nestprof, mpi, program, "slow")
    assert nestprof.rows(profile, "--stat", "max")["slow_sum"]["total"] > 0.2
    # None of that is in the own time of the timer around the call, nor outside timers.
    listed = Table(nestprof, profile, "--functions", "--stat", "max").listed
    assert sum(row["cpu"] or 0 for _, row in listed) < 0.1


def test_mpi4py(nestprof, require):
    require("mpi4py")
    script = (
        "from mpi4py import MPI\n"
        "for _ in range(3):\n"
        "    MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, [bytearray(40), MPI.DOUBLE])"
    )
    profile = on_two_ranks(nestprof, "openmpi", sys.executable, "-c", script)
    assert counted(nestprof, profile, 1)["", "Allreduce"] == (3, 3, 120, 3)


def test_threads_of_a_program_without_a_launcher(nestprof, program):
    profile = nestprof.record(program, "threads")
    rows = counted(nestprof, profile)
    exchanges = [figures for (_, name), figures in rows.items() if name == "Sendrecv"]
    assert tuple(map(sum, zip(*exchanges, strict=True))) == (60, 60, 240, 0)
    assert profile.stderr == ""


def test_abort_keeps_the_counts(nestprof, program):
    profile = nestprof.record(program, "abort", check=False)
    assert profile.returncode == 7
    assert counted(nestprof, profile) == {
        ("", name): EMPTY for name in ("Init", "Barrier", "Abort")
    }
    assert Table(nestprof, profile).blamed == []


def test_callers_are_named_without_samples(nestprof, mpi, program):
    profile = on_two_ranks(
        nestprof, mpi, program, options=["--no-sample"], env={"NESTPROF_TIMER_CLOCK": "monotonic"}
    )
    assert_counts(nestprof, profile, C_CALLS)
    callers = nestprof.json("callers", profile, "MPI_Isend", "--metric", "bytes")
    assert {row["name"]: row["total"] for row in callers["rows"]} == {
        "MPI_Isend": 40,
        "point_to_point": 40,
    }
