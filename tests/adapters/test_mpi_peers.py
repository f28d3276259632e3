"""The messages between ranks are those that their receivers saw, in world ranks."""

import sys
from collections import Counter

import pytest

from mpi_jobs import LAUNCHERS

SPAWNING = """
import sys
from mpi4py import MPI
parent = MPI.Comm.Get_parent()
if parent == MPI.COMM_NULL:
    children = MPI.COMM_SELF.Spawn(sys.executable, [__file__], 2)
    children.Send(bytearray(24), 1)
    children.Disconnect()
else:
    if MPI.COMM_WORLD.rank:
        parent.Recv(bytearray(24), 0)
        MPI.COMM_WORLD.Send(bytearray(7), 0)
    else:
        MPI.COMM_WORLD.Recv(bytearray(7), 1)
    parent.Disconnect()
"""


def pairs_of(document):
    return {(row["from"], row["to"]): (row["messages"], row["bytes"]) for row in document["pairs"]}


def assert_as_received(nestprof, profile):
    messages, volume, sizes = Counter(), Counter(), Counter()
    for account in nestprof.directory.glob("received.*"):
        for line in account.read_text().splitlines():
            sender, receiver, size, count = map(int, line.split())
            messages[sender, receiver] += count
            volume[sender, receiver] += count * size
            sizes[size and 1 << (size - 1).bit_length()] += count
    assert messages
    shown = nestprof.json("messages", profile)
    assert pairs_of(shown) == {pair: (messages[pair], volume[pair]) for pair in messages}
    assert [(row["up_to"], row["messages"]) for row in shown["sizes"]] == sorted(sizes.items())
    assert shown["total"] == {"messages": messages.total(), "bytes": volume.total()}


def test_every_kind_of_communicator_and_request(nestprof, build_program, mpi):
    program = build_program("mpi_peers.c", "-pthread", f"mpicc.{mpi}")
    assert_as_received(nestprof, nestprof.record(*LAUNCHERS[mpi], "-n", 3, program))


def test_threads_that_send_at_once(nestprof, build_program, mpi):
    program = build_program("mpi_peers.c", "-pthread", f"mpicc.{mpi}")
    assert_as_received(nestprof, nestprof.record(program, "threads"))


def test_a_communicator_may_be_freed_during_another_threads_call(nestprof, build_program, mpi):
    program = build_program("mpi_peers.c", "-pthread", f"mpicc.{mpi}")
    shown = nestprof.json("messages", nestprof.record(program, "free"))
    assert shown["total"] == {"messages": 3, "bytes": 8}
    assert shown["outside"]["messages"] == 0


@pytest.mark.parametrize("binding", ["USE_HEADER", "USE_MODULE", "USE_F08"])
@pytest.mark.in_turn("mpi")
def test_fortran(nestprof, build_program, mpi, binding):
    program = build_program("mpi_peers.F90", f"-D{binding}", f"mpif90.{mpi}")
    assert_as_received(nestprof, nestprof.record(*LAUNCHERS[mpi], "-n", 3, program))


def test_a_spawned_world_has_the_numbers_of_the_profile(nestprof, require):
    require("mpi4py")
    script = nestprof.directory / "spawning.py"
    script.write_text(SPAWNING)
    profile = nestprof.record(*LAUNCHERS["openmpi"], "-n", 1, sys.executable, script)
    shown = nestprof.json("messages", profile)
    assert pairs_of(shown) == {(2, 1): (1, 7)}
    assert shown["outside"] == {"messages": 1, "bytes": 24}
    assert any("outside the sender's MPI_COMM_WORLD" in line for line in shown["warnings"])
