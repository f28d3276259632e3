"""The diagnoses sleep, system-time and shared-core, on made profiles."""

import pytest

from made_walls import START, Thread, made_wall

REGION = "main > libgomp.so.1:GOMP_parallel > cell"
WORKER = f"{START} > libgomp.so.1:+0x10 > cell"


@pytest.fixture
def report(nestprof, tmp_path):
    def of(*threads, **run):
        return nestprof.json("report", made_wall(tmp_path / "made.nprof", *threads, **run))

    return of


def of_kind(document, kind):
    return [found for found in document["diagnoses"] if found["kind"] == kind]


def team(size, queued, cores, **more):
    """Threads that each work for a second."""
    paths = [REGION] + [WORKER] * (size - 1)
    return [Thread({path: 1, f"{path} > [core]": queued}, cores=cores, **more) for path in paths]


def test_sleep(report):
    nap = "main > pace > libc.so.6:usleep > [sleep]"
    found = report(Thread({"main > solve": 1, nap: 2}))["diagnoses"][0]
    assert (found["kind"], found["name"], found["line"]) == ("sleep", "pace", 4)
    assert found["seconds"] == pytest.approx(2)
    assert "usleep" in found["text"]
    assert not of_kind(report(Thread({"main > solve": 1, nap: 0.05})), "sleep")


def test_a_sleep_that_the_other_threads_wait_out_counts_in_full(report):
    nap = "libc.so.6:usleep > [sleep]"
    idle = f"{START} > libgomp.so.1:+0x10 > [lock]"
    serial = report(Thread({REGION: 1, f"main > {nap}": 1}), Thread({WORKER: 1, idle: 1}))
    both = report(*(Thread({path: 1, f"{path} > {nap}": 1}) for path in (REGION, WORKER)))
    for document in (serial, both):
        found = [each for each in document["diagnoses"] if each["kind"] != "hot-spot"]
        assert [(each["kind"], each["seconds"]) for each in found] == [("sleep", pytest.approx(1))]


@pytest.mark.parametrize("work, saved", [(0, 2), (1.5, 1)])
def test_a_sleep_that_another_rank_waits_out(report, work, saved):
    sleeper = Thread({"main > pace > libc.so.6:usleep > [sleep]": 2}, rank=1)
    other = Thread({"main": work, "main > libmpi.so.40:PMPI_Barrier": 2 - work})
    (found,) = of_kind(report(other, sleeper), "sleep")
    assert (found["rank"], found["seconds"]) == (1, pytest.approx(saved))


@pytest.mark.parametrize(
    "path, faults, text, advice",
    [
        ("[page faults]", 1_000_000, "page faults", "reuse"),
        ("[page faults]", 256, "page faults", "huge pages"),
        ("libc.so.6:getrusage > [system]", 256, "getrusage", "fewer system calls"),
    ],
)
def test_system_time(report, path, faults, text, advice):
    thread = Thread({"main > solve": 1, f"main > fill > {path}": 2})
    found = report(thread, counters={"page-faults": faults})["diagnoses"][0]
    assert (found["kind"], found["name"]) == ("system-time", "fill")
    assert found["seconds"] == pytest.approx(2)
    assert text in found["text"]
    assert advice in found["advice"]


@pytest.mark.parametrize(
    "facts, option",
    [
        ({"launcher": "Open MPI"}, "--bind-to none, or --map-by slot:PE=2"),
        ({"launcher": "Open MPI", "thread-binding": "OMP_PROC_BIND=spread"}, "--bind-to none"),
        ({"launcher": "Hydra"}, "-bind-to core:2"),
        ({"launcher": "Intel MPI"}, "I_MPI_PIN_DOMAIN=omp"),
        ({"launcher": "srun"}, "--cpus-per-task=2"),
        ({"command": "srun -n 1 ./solver"}, "--cpus-per-task=2"),
        ({"command": "taskset -c 0 ./solver"}, "Give taskset a list of 2 cores"),
        ({"launcher": "srun", "thread-binding": "OMP_PROC_BIND=master"}, "OMP_PROC_BIND=spread"),
        ({}, "taskset"),
    ],
)
def test_threads_bound_to_one_core(report, facts, option):
    found = report(*team(2, 1, (0, 0)), facts=facts)["diagnoses"][0]
    assert (found["kind"], found["rank"]) == ("shared-core", 0)
    assert found["seconds"] == pytest.approx(1)
    assert option in found["advice"]


def test_only_the_spare_cores_are_promised(report):
    (found,) = of_kind(report(*team(4, 3, (0, 0)), host_cores=2), "shared-core")
    assert found["seconds"] == pytest.approx(2)


def test_ranks_bound_to_the_same_core(report):
    ranks = [*team(1, 1, (0, 0)), *team(1, 1, (0, 0), rank=1)]
    (found,) = of_kind(report(*ranks), "shared-core")
    assert found["seconds"] == pytest.approx(1)


def test_more_threads_than_cores_is_no_fault_of_binding(report):
    ranks = [*team(2, 1, (0, 0)), *team(2, 1, (1, 1), rank=1)]
    document = report(*ranks, host_cores=2, facts={"launcher": "Open MPI"})
    assert not of_kind(document, "shared-core")
    assert "OMP_NUM_THREADS=1" in " ".join(document["findings"])


def test_a_busy_machine_is_no_fault_of_binding(report):
    document = report(*team(2, 3, (0, 1)))
    assert not of_kind(document, "shared-core")
    assert "busy with other work" in " ".join(document["findings"])
    # Of three seconds in the queue, the second thread explains one.
    (found,) = of_kind(report(*team(2, 3, (0, 0))), "shared-core")
    assert found["seconds"] == pytest.approx(1)


def test_a_busy_machine_is_told_where_threads_outnumber_the_cores(report):
    # Of 19 seconds in the queue, the threads explain one.
    findings = report(*team(4, 19, (0, 1)), host_cores=2)["findings"]
    assert "no core for at least 90.0% of the run" in " ".join(findings)
    findings = report(*team(4, 1, (0, 1)), host_cores=2)["findings"]
    assert "busy with other work" not in " ".join(findings)


def test_spinning_for_a_late_rank_is_claimed_once(report):
    idle = f"{START} > libgomp.so.1:+0x10"
    barrier = "main > libmpi.so.40:PMPI_Barrier"

    def crowded(rank, seconds):
        queued = {f"{path} > [core]": each for path, each in seconds.items()}
        return Thread(seconds | queued, rank=rank, cores=(0, 1))

    worker = {WORKER: 0.25, idle: 1}
    document = report(
        crowded(0, {REGION: 0.25, barrier: 1}),
        crowded(0, worker),
        crowded(1, {REGION: 0.25, "main > rebuild": 1}),
        crowded(1, worker),
        host_cores=2,
    )
    first = document["diagnoses"][0]
    assert (first["kind"], first["name"]) == ("late-rank", "rebuild")
    assert "more threads than cores" in " ".join(document["findings"])


def on_busy_machine(rank, seconds, queued):
    """`queued` is the wait for a core on each path, for each of its seconds."""
    waits = {f"{path} > [core]": each * queued for path, each in seconds.items()}
    return Thread(seconds | waits, rank=rank)


BARRIER = "main > libmpi.so.40:PMPI_Barrier"


@pytest.mark.parametrize("queued", [0, 1, 15])
def test_a_late_rank_is_promised_its_extra_work_whatever_the_load(report, queued):
    document = report(
        on_busy_machine(0, {"main > cell": 1, BARRIER: 0.8}, queued),
        on_busy_machine(1, {"main > cell": 1, "main > rebuild": 0.8}, queued),
    )
    (found,) = of_kind(document, "late-rank")
    assert (found["name"], found["rank"], found["seconds"]) == ("rebuild", 1, pytest.approx(0.4))
    assert ("waits for a core" in found["text"]) == (queued > 0)
    assert "share that among the ranks" in found["advice"]


def test_a_rank_that_lost_its_core_is_not_told_to_share_its_work(nestprof, tmp_path):
    late = on_busy_machine(0, {"main > cell": 2.1}, 2)
    other = on_busy_machine(1, {"main > cell": 1.95, BARRIER: 0.25}, 1.86)
    profile = made_wall(tmp_path / "made.nprof", late, other)
    assert not of_kind(nestprof.json("report", profile), "late-rank")
    for view in ("report", "ranks"):
        text = " ".join(nestprof(view, profile, check=True).stdout.split())
        assert "but waits for a core for 4.20 s of that" in text
        assert "smaller share" not in text and "would recover" not in text


def test_the_busy_machine_says_why_its_share_is_not_the_budgets(report):
    ranks = [on_busy_machine(rank, {"main > cell": 1, BARRIER: 1}, 1) for rank in (0, 1)]
    document = report(*ranks)
    assert document["budget"]["core"] == pytest.approx(1)
    (remark,) = [text for text in document["findings"] if "no core for 50.0%" in text]
    assert "within MPI" in remark
    assert "budget" not in " ".join(report(*team(2, 3, (0, 1)))["findings"])


@pytest.mark.parametrize("view", ["report", "waits", "io"])
def test_blocked_time_is_doubted_where_cores_are_scarce(nestprof, tmp_path, view):
    def doubted(queued, blocked):
        seconds = {"main": 1, "main > [core]": queued, "main > save > [file] > /log=8": blocked}
        profile = made_wall(tmp_path / "made.nprof", Thread(seconds))
        return sum("may be off" in text for text in nestprof.json(view, profile)["warnings"])

    assert doubted(queued=15, blocked=0.5) == 1
    assert not doubted(queued=1, blocked=0.5)
    assert not doubted(queued=15, blocked=0.01)
    assert not doubted(queued=4, blocked=100)


def test_the_outline_names_a_stripped_program_once(nestprof, tmp_path):
    thread = Thread({"zip:+0x10 > libc.so.6:__libc_start_main > zip:+0x20": 1})
    outline = nestprof("report", made_wall(tmp_path / "made.nprof", thread)).stdout
    assert outline.partition("Where the CPU time goes")[2].count("[zip]") == 1


def test_an_idle_pool_that_takes_the_workers_cores_is_no_busy_machine(report):
    spin = f"{START} > libopenblas.so.0:blas_thread_server"
    pool = Thread({spin: 1, f"{spin} > [core]": 0.5}, cores=(0, 1))
    document = report(*team(2, 0.5, (0, 1)), pool, host_cores=2)
    (found,) = of_kind(document, "shared-core")
    assert found["seconds"] == pytest.approx(0.5)
    assert "OPENBLAS_NUM_THREADS=1" in found["advice"]
    assert "busy with other work" not in " ".join(document["findings"])
    assert not of_kind(report(*team(2, 0, (0, 7)), pool), "shared-core")


@pytest.mark.parametrize(("for_gil", "threads"), [(0.03, 1), (0.3, 2)])
def test_a_python_thread_that_only_wakes_does_not_work(nestprof, tmp_path, for_gil, threads):
    """As the helpers of a Jupyter kernel. One that the GIL starves does count."""
    poll = f"{START} > poll_parent"
    seconds = {f"{poll} > [GIL] > [lock]": for_gil, f"{poll} > [sleep]": 0.5 - for_gil}
    profile = made_wall(tmp_path / "p", Thread({"main > solve": 0.5}), Thread(seconds))
    assert f" {threads} working thread" in nestprof("waits", profile, check=True).stdout
    assert bool(of_kind(nestprof.json("report", profile), "sleep")) == (threads == 2)
