"""Another profiling tool and nestprof both see every call, once."""

import pytest

from mpi_jobs import EMPTY, LAUNCHERS, counted, on_two_ranks
from support import execute, require

pytestmark = pytest.mark.parametrize("mpi", LAUNCHERS)

CALLS = {("", "Init"): EMPTY, ("", "Allreduce"): (3, 3, 24, 3), ("", "Finalize"): EMPTY}
TOOLS = {
    "twins": [],
    "old hash table": ["-Wl,--hash-style=sysv,-z,noseparate-code"],
    "next MPI_": ['-DBY_NAME="MPI_"'],
    "next PMPI_": ['-DBY_NAME="PMPI_"'],
}


def build_tool(build_program, mpi, flags=(), **options):
    flags = ["-D_GNU_SOURCE", *flags]
    return build_program("pmpi_tool.c", flags, f"mpicc.{mpi}", **options)


def preloading(tool):
    """A tool that the user has preloaded is in nestprof too, which may be built with ASan."""
    return {"LD_PRELOAD": tool, "ASAN_OPTIONS": "verify_asan_link_order=0"}


def assert_both_saw_all(nestprof, recording):
    assert recording.stdout.count("the tool saw 3\n") == 2
    assert counted(nestprof, recording, 0) == counted(nestprof, recording, 1) == CALLS


@pytest.mark.parametrize("kind", TOOLS)
@pytest.mark.in_turn("mpi")
def test_preloaded(nestprof, build_program, mpi, kind):
    tool = build_tool(build_program, mpi, TOOLS[kind], shared=True)
    program = build_program("mpi_reductions.c", (), f"mpicc.{mpi}")
    recording = on_two_ranks(nestprof, mpi, program, env=preloading(tool))
    assert_both_saw_all(nestprof, recording)
    callers = nestprof.json("callers", recording, "MPI_Allreduce", "--metric", "bytes")
    assert [row["name"] for row in callers["rows"]] == ["MPI_Allreduce", "main"]


@pytest.mark.parametrize("form", ["library", "object"])
@pytest.mark.in_turn("mpi")
def test_linked(nestprof, build_program, mpi, form):
    if form == "library":
        tool = build_tool(build_program, mpi, shared=True)
    else:
        tool = build_tool(build_program, mpi, ["-c"], name="tool.o")
    program = build_program("mpi_reductions.c", [tool, "-Wl,--no-as-needed"], f"mpicc.{mpi}")
    recording = on_two_ranks(nestprof, mpi, program)
    assert_both_saw_all(nestprof, recording)


@pytest.mark.parametrize("form", ["preloaded", "object"])
def test_fortran(nestprof, build_program, mpi, form):
    flags, env = ["-DUSE_HEADER", "-fallow-argument-mismatch"], {}
    if form == "preloaded":
        env = preloading(build_tool(build_program, mpi, ["-DFORTRAN"], shared=True))
    else:
        flags.append(build_tool(build_program, mpi, ["-DFORTRAN", "-c"], name="tool.o"))
    program = build_program("mpi_counts.F90", flags, f"mpif90.{mpi}")
    recording = on_two_ranks(nestprof, mpi, program, env=env)
    assert recording.stdout.count("the tool saw 1\n") == 2
    assert counted(nestprof, recording, 1)["", "Allreduce"] == (1, 1, 32, 1)


def test_eztrace(nestprof, build_program, mpi):
    program = build_program("mpi_reductions.c", (), f"mpicc.{mpi}")
    recording = on_two_ranks(nestprof, mpi, require("eztrace"), "-t", mpi, program)
    assert counted(nestprof, recording, 0) == counted(nestprof, recording, 1) == CALLS
    (trace,) = nestprof.directory.glob("*/*.otf2")
    events = execute([require("otf2-print"), trace]).stdout.splitlines()
    assert sum(line.startswith("ENTER") and "MPI_Allreduce" in line for line in events) == 2 * 3
