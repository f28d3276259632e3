"""MPI-IO is counted exactly, by file, and is no communication."""

import os

import pytest

from mpi_jobs import counted, on_two_ranks
from support import execute


def transfers(nestprof, document):
    return {
        (os.path.relpath(row["path"], nestprof.directory.resolve()), row["name"]): (
            row["calls"],
            row["bytes"],
        )
        for row in document["rows"]
        if row["calls"]
    }


def test_c(nestprof, build_program, mpi):
    profile = on_two_ranks(nestprof, mpi, build_program("mpi_files.c", (), f"mpicc.{mpi}"))
    document = nestprof.json("io", profile)
    assert transfers(nestprof, document) == {
        ("first", "write_pieces"): (200, 1600),
        ("first", "read_back"): (2, 1600),
        ("the second", "write_pieces"): (14, 112),
        ("step*", "write_pieces"): (40, 320),
    }
    totals = document["mpi_io"]
    assert (totals["read_calls"], totals["read_bytes"]) == (2, 1600)
    assert (totals["write_calls"], totals["write_bytes"]) == (254, 2032)
    assert nestprof.json("io", profile, "--rank", 1)["mpi_io"]["write_calls"] == 127
    assert counted(nestprof, profile)["", "File_write_at"] == (127, 127, 1016, 0)
    timed = nestprof.rows(profile, "--metric", "time")
    # The samples inside the calls add nothing to the timers' seconds.
    own = [row for row in document["rows"] if row["name"] == "write_pieces"]
    written = [row["seconds"] for row in own if row["calls"]]
    assert sum(written) == pytest.approx(timed["MPI_File_write_at"]["total"])


@pytest.mark.parametrize("binding", ["USE_MODULE", "USE_F08"])
def test_fortran(nestprof, build_program, mpi, binding):
    program = build_program("mpi_files.F90", f"-D{binding}", f"mpif90.{mpi}")
    document = nestprof.json("io", on_two_ranks(nestprof, mpi, program))
    ((path, _), counts), *others = transfers(nestprof, document).items()
    assert (path, counts, others) == ("padded.dat", (6, 240), [])


def test_the_function_that_calls_hdf5_is_named(nestprof, build_program, require):
    flags = execute(["pkg-config", "--cflags", "--libs", require("hdf5-openmpi")]).stdout
    program = build_program("hdf5_pieces.c", flags, "mpicc.openmpi")
    profile = on_two_ranks(nestprof, "openmpi", program)
    document = nestprof.json("io", profile)
    (file,) = document["mpi_io"]["files"]
    assert file["path"].endswith("/columns.h5") and 600_000 <= file["calls"] < 600_100
    row = next(row for row in document["rows"] if row["name"] == "dump_column")
    assert (row["path"], row["request_size"]) == (file["path"], 8)
    # A sample of the few writes that main makes would take the count away.
    assert row["calls"] == file["calls"] or any(r["name"] == "main" for r in document["rows"])
    diagnoses = nestprof.json("report", profile)["diagnoses"]
    (found,) = [each for each in diagnoses if (each["kind"], each["name"]) == ("io", "dump_column")]
    assert "8-byte independent" in found["text"]
    under = nestprof.rows(profile, "--metric", "time", "--under", "^dump_column$", "--rank", 0)
    assert under["MPI_File_write_at"]["calls"] >= 300_000
