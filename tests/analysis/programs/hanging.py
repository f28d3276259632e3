"""Never ends: rank 0 awaits a message from rank 1, which sleeps."""

import os
import time

from mpi4py import MPI


def gather():
    MPI.COMM_WORLD.Recv(bytearray(8), source=1)


def await_file():
    time.sleep(3600)


rank = MPI.COMM_WORLD.rank
os.write(1, f"{os.getpid()} {rank} {time.monotonic()}\n".encode())
if rank:
    await_file()
gather()
