"""A program finds the names of MPI and PETSc that it finds alone, and its calls are counted."""

import struct

import pytest

from mpi_jobs import EMPTY, LAUNCHERS, counted
from support import BUILD, execute, require

PROBE = "-D_GNU_SOURCE -fPIC -ldl"
WITH_MPI = f"{PROBE} -DWITH_MPI -Wl,--no-as-needed"
PROBED_CALLS = {("", "Init"): EMPTY, ("", "Barrier"): (5, 0, 0, 0), ("", "Finalize"): EMPTY}
REDUCTIONS = {("", "Init"): EMPTY, ("", "Allreduce"): (3, 3, 24, 3), ("", "Finalize"): EMPTY}


@pytest.fixture(scope="module")
def runner(build_program):
    return build_program("plugin_runner.c", "-D_GNU_SOURCE -ldl")


@pytest.fixture(scope="module")
def reductions(build_program):
    return {
        mpi: build_program("mpi_reductions.c", (), f"mpicc.{mpi}", shared=True) for mpi in LAUNCHERS
    }


def record_as_alone(nestprof, *command):
    alone = execute(command, cwd=nestprof.directory)
    recording = nestprof.record(*command)
    assert (recording.stdout, recording.stderr) == (alone.stdout, alone.stderr)
    return recording


@pytest.mark.parametrize("shim", ["mpi", "petsc", "annotations"])
def test_a_shim_defines_only_its_hook(shim):
    library = BUILD / "lib" / f"libnestprof-{shim}.so"
    assert execute(["nm", "-Dj", "--defined-only", library]).stdout == "__gmon_start__\n"


def test_a_serial_program_finds_nothing(nestprof, build_program):
    recording = record_as_alone(nestprof, build_program("name_probe.c", PROBE))
    assert "MPI_Init: weak missing" in recording.stdout
    assert "found" not in recording.stdout


@pytest.mark.parametrize("mpi", LAUNCHERS)
@pytest.mark.parametrize("linking", ["-Wl,-z,lazy", "-Wl,-z,now -fno-plt", "-fno-pic -no-pie"])
@pytest.mark.in_turn("mpi")
def test_a_linked_mpi(nestprof, build_program, mpi, linking):
    program = build_program("name_probe.c", f"{WITH_MPI} {linking}", f"mpicc.{mpi}")
    recording = record_as_alone(nestprof, program)
    large_counts = {"openmpi": "missing", "mpich": "found"}[mpi]
    assert f"MPI_Bcast_c: weak {large_counts}, default {large_counts}" in recording.stdout
    assert counted(nestprof, recording) == PROBED_CALLS


@pytest.mark.parametrize("mpi", LAUNCHERS)
@pytest.mark.parametrize("how", ["-", "n", "g", "gn", "dn"])
@pytest.mark.in_turn("mpi")
def test_an_mpi_that_is_loaded_later(nestprof, build_program, runner, mpi, how):
    probe = build_program("name_probe.c", WITH_MPI, f"mpicc.{mpi}", shared=True)
    outsider = build_program("name_probe.c", PROBE, shared=True)
    recording = record_as_alone(nestprof, runner, how, probe, "n", outsider)
    assert counted(nestprof, recording) == PROBED_CALLS


def test_a_program_built_for_gprof(nestprof, build_program):
    program = build_program("mpi_reductions.c", "-pg", "mpicc.mpich")
    assert counted(nestprof, record_as_alone(nestprof, program)) == REDUCTIONS
    assert (nestprof.directory / "gmon.out").exists()


def test_a_library_that_needs_a_missing_mpi_does_not_load(nestprof, build_program, runner):
    flags = execute(["pkg-config", "--cflags", require("mpich")]).stdout
    library = build_program("mpi_reductions.c", flags, shared=True)
    assert "undefined symbol: MPI_" in record_as_alone(nestprof, runner, "n", library).stdout


def test_petsc(nestprof, build_program, runner):
    flags = execute(["pkg-config", "--libs", require("petsc")]).stdout
    probe = build_program("name_probe.c", f"{PROBE} -Wl,--no-as-needed {flags}", shared=True)
    outsider = build_program("name_probe.c", PROBE, shared=True)
    printed = record_as_alone(nestprof, runner, "n", probe, "n", outsider).stdout
    assert "PetscFinalize: weak found" in printed
    assert "PetscFinalize: weak missing" in printed


def test_a_stub_is_left_alone_beside_a_real_mpi(nestprof, build_program, runner, reductions):
    require("/usr/include/mumps_seq")
    user = build_program("mpi_stub_user.f90", "-lmpiseq_seq", shared=True)
    real = build_program("mpi_reductions.c", "-Wl,--no-as-needed", "mpif90.mpich", shared=True)
    for first, second in ((user, real), (real, user)):
        recording = record_as_alone(nestprof, runner, "n", first, "n", second)
        assert counted(nestprof, recording) == REDUCTIONS


def test_a_namesake_is_left_alone(nestprof, build_program, runner, reductions):
    namesake = build_program("mpi_namesake.c", shared=True)
    recording = record_as_alone(nestprof, runner, "n", reductions["mpich"], "n", namesake)
    assert counted(nestprof, recording) == REDUCTIONS


def test_a_namesake_in_a_user_of_mpi_is_left_alone(nestprof, build_program, runner):
    plugin = build_program("mpi_namesake.c", WITH_MPI, "mpicc.mpich", shared=True)
    recording = record_as_alone(nestprof, runner, "n", plugin)
    assert counted(nestprof, recording) == {("", "Init"): EMPTY, ("", "Finalize"): EMPTY}


def test_of_two_mpis_the_first_is_counted(nestprof, runner, reductions):
    command = (runner, "n", reductions["mpich"], "n", reductions["openmpi"])
    assert counted(nestprof, record_as_alone(nestprof, *command)) == REDUCTIONS


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_an_mpi_that_was_unloaded_gives_way(nestprof, runner, reductions, mpi):
    command = (runner, "un", reductions["openmpi"], "n", reductions[mpi])
    assert counted(nestprof, record_as_alone(nestprof, *command)) == REDUCTIONS


def with_read_only_dynamic_section(library):
    image = bytearray(library.read_bytes())
    start, size, count = struct.unpack_from("<Q14xHH", image, 32)
    for header in range(start, start + size * count, size):
        if struct.unpack_from("<I", image, header) == (2,):  # PT_DYNAMIC
            struct.pack_into("<I", image, header + 4, 4)  # PF_R
    return image


@pytest.mark.parametrize("like_a_vdso", [False, True])
def test_a_library_that_is_linked_above_its_place(
    nestprof, build_program, runner, reductions, like_a_vdso
):
    """The address is that of the vDSO of gVisor, which every process there has."""
    library = build_program("mpi_namesake.c", "-Wl,-Ttext-segment=0xffffffffff700000", shared=True)
    if like_a_vdso:
        image = with_read_only_dynamic_section(library)
        library = nestprof.directory / "vdso.so"
        library.write_bytes(image)
    recording = record_as_alone(nestprof, runner, "n", library, "n", reductions["mpich"])
    assert counted(nestprof, recording) == REDUCTIONS
