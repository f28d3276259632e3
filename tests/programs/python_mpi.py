"""mpi4py's buffers and objects, then a solve with petsc4py, which prints PETSc's own counts."""

import json

import numpy as np
from mpi4py import MPI
from petsc4py import PETSc

PETSc.Log.begin()
world = MPI.COMM_WORLD
peer = 1 - world.rank
mine, theirs = np.ones(4), np.zeros(4)
with PETSc.Log.Stage("Messages"):
    for _ in range(3):
        world.Allreduce(mine, theirs)
    assert list(theirs) == [2] * 4
    world.Sendrecv(mine, peer, 0, theirs, peer)
    world.Alltoallv([mine, (1, 1)], [theirs, (1, 1)])
    world.Iallgather(mine[:2], theirs).Wait()
    assert world.bcast(world.rank) == 0
    assert world.allgather(world.rank) == [0, 1]

    # mpi4py says so when the library lacks a function.
    try:
        request = world.Isendrecv_replace(mine, peer, 0, peer)
        request.Wait()
        has_isendrecv = True
    except NotImplementedError:
        has_isendrecv = False

with PETSc.Log.Stage("Solve"):
    size = 100
    matrix = PETSc.Mat().createAIJ(size, nnz=3)
    for row in range(*matrix.getOwnershipRange()):
        for column in range(max(row - 1, 0), min(row + 2, size)):
            matrix[row, column] = 3 if column == row else -1
    matrix.assemble()
    solution, load = matrix.createVecs()
    load.set(1)
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.solve(load, solution)
    assert (matrix * solution - load).norm() < 1e-3
    events = {name: PETSc.Log.Event(name).getPerfInfo() for name in ("VecMDot", "MatMult")}
if world.rank == 0:
    print(json.dumps({"has_isendrecv": has_isendrecv, "events": events}))
