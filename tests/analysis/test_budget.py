"""The budget, `waits` and `--by activity`, on made profiles whose every second is known."""

import csv
import io

import pytest

from made_walls import START, Thread, made_wall
from offered import FIXTURES

GOMP, OMP, BLAS = "libgomp.so.1", "libomp.so.5", "libopenblasp-r0.3.21.so"
REGION = f"main > {GOMP}:GOMP_parallel > main._omp_fn.0"
IDLE_WORKER = f"{START} > {GOMP}:+0x10 > {GOMP}:+0x20 > [lock]"
JOIN = "main > libc.so.6:pthread_join > [lock]"
WAIT = "main > libc.so.6:waitpid > [child]"
PMIX = (
    f"{START} > libpmix.so.2:+0x1 > libevent_core-2.1.so.7:event_base_loop > libc.so.6:epoll_wait"
)


@pytest.fixture
def made(tmp_path):
    return lambda *threads, **run: made_wall(tmp_path / "made.nprof", *threads, **run)


def parts(document):
    assert sum(document["budget"].values()) == pytest.approx(document["wall"])
    waited = sum(row["seconds"] for row in document["rows"])
    assert waited + document["budget"]["compute"] == pytest.approx(document["wall"])
    return {part: round(time, 4) for part, time in document["budget"].items() if time > 1e-5}


# Below `main > step`: the part of the budget, and the call.
PATHS = {
    "libm.so.6:sin": ("compute", None),
    "libc.so.6:getppid > [system]": ("system", "getppid"),
    "[page faults]": ("system", None),
    "[core]": ("core", None),
    "[blocked]": ("other", None),
    "libc.so.6:__GI___libc_write > [file system]": ("io", "write"),
    "libc.so.6:read > [pipe]": ("io", "read"),
    "libc.so.6:fdatasync > [blocked]": ("io", "fdatasync"),
    "libhdf5.so.103:H5Dwrite > libc.so.6:pwrite > [file]": ("io", "H5Dwrite"),
    "libmpi.so.40:PMPI_File_write_all > libmpi.so.40:PMPI_Allgather": ("io", "MPI_File_write_all"),
    "libmpi.so.40:PMPI_Recv > libc.so.6:sched_yield > [core]": ("mpi", "MPI_Recv"),
    "libc.so.6:usleep > libc.so.6:clock_nanosleep > [sleep]": ("sleep", "usleep"),
    "libc.so.6:system > libc.so.6:wait4 > [child]": ("child", "system"),
    "libc.so.6:pthread_mutex_lock > libc.so.6:+0x1 > [lock]": ("lock", "pthread_mutex_lock"),
    "libc.so.6:pthread_spin_lock": ("lock", "pthread_spin_lock"),
    "libc.so.6:malloc > libc.so.6:+0x2 > [lock]": ("lock", "malloc"),
    "libc.so.6:pthread_cond_wait > libc.so.6:+0x3 > [lock]": ("threads", "pthread_cond_wait"),
    "libc.so.6:pthread_barrier_wait > [lock]": ("threads", "pthread_barrier_wait"),
    f"{GOMP}:+0x20": ("threads", GOMP),
    f"{GOMP}:+0x20 > [core]": ("threads", GOMP),
    f"{GOMP}:gomp_mutex_lock_slow > libc.so.6:syscall > [lock]": ("lock", "gomp_mutex_lock_slow"),
    f"{OMP}:__kmpc_critical > {OMP}:+0x1 > libc.so.6:sched_yield": ("lock", "__kmpc_critical"),
    f"{OMP}:__kmpc_barrier > {OMP}:+0x2 > libc.so.6:pthread_mutex_lock": (
        "threads",
        "__kmpc_barrier",
    ),
    # The body of the loop ended in a jump to these.
    f"{GOMP}:GOMP_parallel > libm.so.6:sin": ("compute", None),
    f"{GOMP}:GOMP_parallel > libc.so.6:+0x4": ("compute", None),
    f"{BLAS}:dgemm_ > {BLAS}:dgemm_kernel_ZEN": ("compute", None),
    f"{BLAS}:dgemm_ > {BLAS}:+0x1": ("compute", None),
    f"{BLAS}:dgemm_ > {BLAS}:exec_blas_async_wait": ("threads", "dgemm_"),
    f"{BLAS}:dgemm_ > {BLAS}:+0x1 > libc.so.6:sched_yield > [system]": ("threads", "dgemm_"),
    "libtbb.so.12:+0x1": ("threads", "libtbb.so.12"),
    "libtbb.so.12:+0x1 > body": ("compute", None),
    "libcudart.so.12:cudaMemcpy > libcuda.so.1:+0x1": ("gpu", "cudaMemcpy"),
    "libcuda.so.1:cuCtxSynchronize > libc.so.6:poll > [pipe]": ("gpu", "cuCtxSynchronize"),
    # The program's own, whatever they are called.
    "wait": ("compute", None),
    "inner_thread": ("compute", None),
}


@pytest.mark.parametrize("path", PATHS)
def test_a_path_has_its_activity_name_and_call(nestprof, made, path):
    part, call = PATHS[path]
    waits = nestprof.json("waits", made(Thread({f"main > step > {path}": 2})))
    assert parts(waits) == {part: 2}
    rows = [(row["activity"], row["name"], row["call"]) for row in waits["rows"]]
    assert rows == ([] if part == "compute" else [(part, "step", call)])


def test_naps_between_polls_are_mpi_and_other_sleep_is_not(nestprof, made):
    seconds = {
        "@MPI_Iprobe > main > await > libmpi.so.40:PMPI_Iprobe": 0.5,
        "main > await > libc.so.6:usleep > [sleep]": 1,
        "main > await > back_off > libc.so.6:sched_yield > [system]": 0.5,
        "main > rest > libc.so.6:usleep > [sleep]": 4,
    }
    assert parts(nestprof.json("waits", made(Thread(seconds)))) == {"mpi": 2, "sleep": 4}


def worker(seconds, **more):
    return Thread({f"{START} > work": seconds}, **more)


def child(seconds, number, **more):
    return Thread({"main > work": seconds}, process=number, **more)


# The threads, how many of them work side by side, and the budget.
CREWS = {
    "an OpenMP thread without work": (
        [Thread({REGION: 2}), Thread({IDLE_WORKER: 2})],
        (2, {"compute": 1, "threads": 1}),
    ),
    "a team that starts late": (
        [Thread({"main": 19, REGION: 1})]
        + [Thread({f"{START} > {GOMP}:+0x10 > main._omp_fn.0": 1}, start=19)] * 3,
        (4, {"compute": 5.75, "threads": 14.25}),
    ),
    "a main thread that only joins": (
        [Thread({JOIN: 2}), worker(2), worker(1)],
        (2, {"compute": 1.5, "threads": 0.5}),
    ),
    "a main thread that works and then joins": (
        [Thread({"main": 6, JOIN: 4})] + [worker(4, start=6)] * 4,
        (4, {"compute": 5.5, "threads": 4.5}),
    ),
    "new threads for each step": (
        [Thread({JOIN: 10})] + [worker(1, start=step // 2) for step in range(20)],
        (2, {"compute": 10}),
    ),
    "a brief extra thread": ([Thread({"main": 10}), worker(0.1)], (1, {"compute": 10})),
    "helpers of libraries, and a watchdog": (
        [
            Thread({"main": 2}),
            Thread({f"{PMIX} > [pipe]": 2}),
            Thread({f"{START} > libmpich.so.12:+0x1": 2}),
            Thread({f"{START} > {BLAS}:+0x2": 0.5, f"{START} > {BLAS}:+0x2 > [lock]": 1.5}),
            Thread({f"{START} > watchdog > libc.so.6:sleep > [sleep]": 2}),
        ],
        (1, {"compute": 2}),
    ),
    "a shell that runs one program after another": (
        [Thread({WAIT: 3}, name="sh"), child(1, 1), child(2, 2, start=1)],
        (1, {"compute": 3}),
    ),
    "a shell around a program that only sleeps": (
        [Thread({WAIT: 2}, name="sh"), Thread({"main > [sleep]": 2}, process=1)],
        (1, {"sleep": 2}),
    ),
    "a pipeline and then a pause": (
        [
            Thread({WAIT: 3}, name="sh"),
            child(2, 1),
            Thread({"main > libc.so.6:read > [pipe]": 2}, process=2),
            Thread({"main > [sleep]": 1}, process=3, start=2),
        ],
        (1, {"compute": 2, "sleep": 1}),
    ),
    "a pool of processes": (
        [Thread({"main > libc.so.6:sem_wait > [lock]": 2}), child(2, 1), child(2, 2)],
        (2, {"compute": 2}),
    ),
    "a program that works and then awaits a child": (
        [Thread({"main": 1, WAIT: 1}), child(1, 1, start=1)],
        (1, {"compute": 1, "child": 1}),
    ),
    "ranks with different numbers of threads": (
        [Thread({REGION: 2}), Thread({IDLE_WORKER: 2}), Thread({"main > [sleep]": 1}, rank=1)],
        (2, {"compute": 0.5, "threads": 0.5, "sleep": 0.5, "other": 0.5}),
    ),
}


@pytest.mark.parametrize("case", CREWS)
def test_the_budget_is_the_mean_over_working_threads(nestprof, made, case):
    threads, wanted = CREWS[case]
    waits = nestprof.json("waits", made(*threads))
    assert (waits["threads"], parts(waits)) == wanted


def test_time_before_the_runtime_started_is_other(nestprof, made):
    waits = nestprof.json("waits", made(Thread({"main": 2}, start=1), wall=3))
    assert parts(waits) == {"compute": 2, "other": 1}


def test_threads_that_start_after_mpi_did_not_wait_for_threads(nestprof, made):
    main = Thread({"main > libmpi.so.40:PMPI_Init > [sleep]": 1, REGION: 2})
    second = Thread({f"{START} > {GOMP}:+0x10 > main._omp_fn.0": 2}, start=1)
    assert parts(nestprof.json("waits", made(main, second, startup=1))) == {"compute": 2, "mpi": 1}


@pytest.fixture
def job(made):
    return made(
        Thread({"main > solve": 3, "main > save > libc.so.6:write > [file]": 1}),
        Thread({f"{PMIX} > [pipe]": 4}, name="pmix"),
        Thread({"main > solve": 2, "main > libmpi.so.40:PMPI_Barrier": 2}, rank=1),
    )


def test_waits_follows_the_selection(nestprof, job):
    assert parts(nestprof.json("waits", job)) == {"compute": 2.5, "mpi": 1, "io": 0.5}
    assert parts(nestprof.json("waits", job, "--rank", 1)) == {"compute": 2, "mpi": 2}
    assert parts(nestprof.json("waits", job, "--under", "save")) == {"io": 0.5}
    assert parts(nestprof.json("waits", job, "--rank", 0, "--thread", 1)) == {"io": 4}
    assert len(nestprof.json("waits", job, "-n", 1)["rows"]) == 1
    assert "no rank 7" in nestprof("waits", job, "--rank", 7).stderr
    assert "only the mean" in nestprof("waits", job, "--stat", "max").stderr


def test_waits_as_text_and_csv(nestprof, job):
    text = " ".join(nestprof("waits", job, check=True).stdout.split())
    assert text.startswith("4.00 s wall time, 2 ranks x 1 working thread")
    assert "500 ms 12.5% 1.00 s 0 io save > write (solver.c:4)" in text
    rows = csv.DictReader(io.StringIO(nestprof("waits", job, "--format", "csv").stdout))
    assert [(row["activity"], row["name"], row["call"], row["seconds"]) for row in rows] == [
        ("mpi", "main", "MPI_Barrier", "1"),
        ("io", "save", "write", "0.5"),
    ]


def test_idle_helpers_are_shown_only_when_asked_for(nestprof, job):
    wall = "--metric", "wall"
    assert nestprof.json("top", job, *wall)["total"] == pytest.approx(4)
    assert "epoll_wait" not in nestprof("tree", job, *wall, check=True).stdout
    assert list(nestprof.rows(job, *wall, "--by", "thread")) == ["thread 0 (solver)"]
    assert "epoll_wait" in nestprof.rows(job, *wall, "--thread", 1)


def test_rows_by_activity(nestprof, job):
    def seconds(*options):
        rows = nestprof.rows(job, "--by", "activity", *options)
        assert all(row["self"] == row["total"] for row in rows.values())
        return {name: row["self"] for name, row in rows.items()}

    assert seconds("--metric", "wall") == pytest.approx({"compute": 2.5, "mpi": 1, "io": 0.5})
    assert seconds() == pytest.approx({"compute": 2.5, "mpi": 1})


def test_a_profile_without_states_has_no_budget(nestprof):
    waits = nestprof.json("waits", FIXTURES / "flame.nprof")
    assert set(waits["budget"].values()) == {None}
    assert waits["rows"] == []
    assert "does not tell what the program waited for" in waits["warnings"][0]
