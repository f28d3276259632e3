"""Records jobs under Debian's two MPIs, and reads their calls."""

from timers import Table

LAUNCHERS = {"openmpi": ("mpirun.openmpi", "--oversubscribe"), "mpich": ("mpirun.mpich",)}
EMPTY = (1, 0, 0, 0)  # one call that sends nothing


def on_two_ranks(nestprof, mpi, *command, **options):
    return nestprof.record(*LAUNCHERS[mpi], "-n", 2, *command, **options)


def counted(nestprof, profile, rank=0):
    """The figures of each MPI function, by the path of its timer and its name without MPI_."""
    return {
        ("/".join(path[:-1]), path[-1].removeprefix("MPI_")): tuple(
            row[field] for field in ("calls", "messages", "bytes", "reductions")
        )
        for path, row in Table(nestprof, profile, "--rank", rank).rows.items()
        if row["kind"] == "mpi" and row["calls"]
    }
