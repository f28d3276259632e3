"""Calls that are too frequent to time one by one are all counted, and lose no long call."""

from timers import LINK

CLOCK_STEPS = 0.05  # the kernel's coarse clock may lag on a busy host


def test_a_long_call_among_millions_keeps_its_time(nestprof, build_program, require):
    program = build_program("frequent_polls.c", LINK, require("mpicc.openmpi"))
    recording = nestprof.record("mpirun.openmpi", "-n", "1", program)
    polling, slow = map(float, recording.stdout.split())
    rows = nestprof.rows(recording, "--metric", "time")
    assert rows["MPI_Test"]["calls"] == 3_000_000
    assert slow - CLOCK_STEPS < rows["MPI_Test"]["total"] < polling + CLOCK_STEPS
    assert rows["MPI_Test"]["total"] <= rows["loop"]["total"]
