"""`stacks` and the report, on programs that really hang."""

import contextlib
import csv
import json
import os
import signal
import sys
import time
from pathlib import Path

import pytest

from jobs import Job, wait_until
from mpi_jobs import LAUNCHERS
from support import BUILD, execute

HUNG_FOR = 0.5  # seconds


class Hung(Job):
    """A recorded job, from the moment at which its first process is about to hang."""

    def __init__(self, nestprof, *command, options=(), processes=1):
        self.nestprof = nestprof
        run = [nestprof.binary, "run", "-q", "-o", "job.nprof", *options]
        super().__init__([*run, *command], nestprof.directory)
        announced = [self.stdout.readline().split() for _ in range(processes)]
        self.pids = {int(rank): int(pid) for pid, rank, _ in announced}
        self.since = min(float(moment) for _, _, moment in announced)

    def await_groups(self, condition):
        def holds():
            self.groups = groups(self.nestprof, "job.nprof.d")
            return condition(self.groups) or time.sleep(0.1)

        wait_until(holds)
        return self.groups

    def await_calls(self, *calls):
        """Until the groups are in just these, and have been so a while."""
        return self.await_groups(
            lambda found: (
                [group["call"] for group in found] == list(calls)
                and all((group["seconds"] or 0) > HUNG_FOR for group in found)
            )
        )

    def age(self):
        return time.monotonic() - self.since


def groups(nestprof, profile, *options):
    found = nestprof.json("stacks", profile, *options)["groups"]
    return [group for group in found if not group["helper"]]


def words(nestprof, *arguments):
    return " ".join(nestprof(*arguments, check=True).stdout.split())


@pytest.fixture
def serial(build_program):
    return build_program("hanging.c", ["-pthread"])


@pytest.fixture
def on_ranks(nestprof, build_program, require):
    def start(mpi, count, mode):
        program = build_program("hanging.c", ["-DWITH_MPI", "-pthread"], f"mpicc.{mpi}")
        require(LAUNCHERS[mpi][0])
        return Hung(nestprof, *LAUNCHERS[mpi], "-n", count, program, mode, processes=count)

    return start


def test_a_deadlock_of_threads_is_seen_alive_killed_and_packed(nestprof, serial):
    with Hung(nestprof, serial, "locks") as job:
        found = job.await_calls("pthread_mutex_lock", "pthread_mutex_lock")
        assert all(group["seconds"] < job.age() for group in found)
        wait_until(lambda: "Now 2 threads have waited" in words(nestprof, "report", "job.nprof.d"))
    assert [group["frames"] for group in found] == [
        [start, "take_both", "pthread_mutex_lock"] for start in ("main", "worker")
    ]
    assert {(g["activity"], g["state"], g["threads"]) for g in found} == {("lock", "blocked", 1)}

    killed = groups(nestprof, "job.nprof.d")
    nestprof("pack", "job.nprof.d", check=True)
    assert groups(nestprof, "job.nprof") == killed
    assert [group["frames"] for group in killed] == [group["frames"] for group in found]
    report = words(nestprof, "report", "job.nprof")
    assert "At the end 2 threads had waited" in report
    assert "in pthread_mutex_lock, called by take_both (hanging.c:" in report
    assert report.endswith("Next: nestprof stacks job.nprof")

    assert groups(nestprof, "job.nprof", "--under", "^worker$") == killed[1:]
    assert groups(nestprof, "job.nprof", "--thread", 0) == killed[:1]
    rows = csv.DictReader(nestprof("stacks", "job.nprof", "--format", "csv").stdout.splitlines())
    assert next(rows)["frames"] == "main;take_both;pthread_mutex_lock"
    script = "import json, nestprof; print(json.dumps(list(nestprof.load('job.nprof').stacks())))"
    env = {"PYTHONPATH": BUILD / "python"}
    printed = execute([sys.executable, "-c", script], cwd=nestprof.directory, env=env).stdout
    assert json.loads(printed) == killed


def test_a_stopped_process_is_called_so(nestprof, serial):
    with Hung(nestprof, serial, "compute") as job:
        # Until that has lasted, the time is that of main, which began before the job's age.
        wait_until(lambda: "within read_restart" in words(nestprof, "stacks", "job.nprof.d"))
        (group,) = job.await_groups(
            lambda found: (
                [group["name"] for group in found] == ["read_restart"]
                and found[0]["state"] == "running"
                and found[0]["seconds"] > HUNG_FOR
            )
        )
        assert group["activity"] == "compute"
        assert group["seconds"] < job.age()
        os.kill(job.pids[0], signal.SIGSTOP)
        job.await_groups(lambda found: found[0]["state"] == "stopped")
        assert "thread 0: stopped by a signal" in words(nestprof, "stacks", "job.nprof.d")


def test_without_a_watcher_a_blocked_thread_is_not_placed(nestprof, serial):
    with Hung(nestprof, serial, "locks", options=["--no-waits"]) as job:
        found = job.await_groups(lambda found: {group["state"] for group in found} == {"unseen"})
    assert {(group["activity"], group["call"]) for group in found} == {("other", None)}
    assert "no watcher saw where it is blocked" in words(nestprof, "stacks", "job.nprof.d")


def test_the_odd_rank_comes_first(nestprof, on_ranks):
    with on_ranks("openmpi", 3, "restart") as job:
        job.await_groups(lambda found: "read_restart" in [group["name"] for group in found])
        odd, rest = job.await_calls(None, "MPI_Allreduce")
        assert rest["seconds"] <= rest["most_seconds"] < job.age()
        for pid in job.pids.values():  # or they might exit for want of their launcher
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    assert (odd["ranks"], odd["activity"]) == ([1], "compute")
    assert odd["frames"][:2] == ["main", "read_restart"]
    assert (rest["ranks"], rest["threads"], rest["activity"]) == ([0, 2], 2, "mpi")
    assert rest["frames"][-2:] == ["residual", "MPI_Allreduce"]
    report = words(nestprof, "report", "job.nprof.d")
    assert "At the end 2 ranks had waited" in report
    assert "; rank 1 was " in report


@pytest.mark.parametrize(
    "mode, calls, ranks",
    [
        ("receive", ["MPI_Recv"], [[0, 1]]),
        ("mismatch", ["MPI_Allreduce", "MPI_Barrier"], [[0], [1]]),
    ],
)
def test_ranks_that_wait_for_each_other(on_ranks, mode, calls, ranks):
    with on_ranks("mpich", 2, mode) as job:
        assert [group["ranks"] for group in job.await_calls(*calls)] == ranks


def test_python_frames_lead_to_the_call(nestprof, require):
    require("mpi4py")
    script = Path(__file__).with_name("programs") / "hanging.py"
    command = [*LAUNCHERS["openmpi"], "-n", 2, sys.executable, script]
    with Hung(nestprof, *command, processes=2) as job:
        asleep, receiving = job.await_groups(
            lambda found: (
                [group["name"] for group in found] == ["await_file", "gather"]
                and found[1]["call"] == "MPI_Recv"
            )
        )
    assert asleep["frames"][:2] == ["<module>", "await_file"]
    assert (receiving["ranks"], receiving["frames"][:2]) == ([0], ["<module>", "gather"])


def test_a_finished_run_gets_a_plain_answer(nestprof):
    recording = nestprof.record("true")
    assert groups(nestprof, recording) == []
    assert "The run has finished (exit status 0)" in words(nestprof, "stacks", recording)
    assert "At the end" not in words(nestprof, "report", recording)


def test_a_large_killed_job_is_summed_up_in_a_line(nestprof):
    generator = [BUILD / "bench" / "generate_run", "--killed", "job.nprof.d", 256, 10]
    execute(generator, cwd=nestprof.directory)
    nestprof("pack", "job.nprof.d", check=True)
    odd, rest = groups(nestprof, "job.nprof")
    assert (odd["name"], odd["threads"], len(rest["ranks"])) == ("refine_mesh", 1, 255)
    assert rest["seconds"] == pytest.approx(120, abs=0.02)
    report = words(nestprof, "report", "job.nprof")
    assert "At the end 255 ranks had waited 120 s in MPI_Allreduce" in report
    assert f"; rank {odd['ranks'][0]} was in refine_mesh" in report
