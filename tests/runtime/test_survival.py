"""However a run ends, its profile holds everything up to that moment, and says what happened."""

import contextlib
import shutil
import signal
import struct
import time

import pytest

from harm import BACKINGS
from jobs import Job, wait_until
from support import BINARY, TIMEOUT, execute, require
from timers import LINK, Table

RUN = (BINARY, "run", "-q", "-o", "p.nprof")
WAIT = 0.3  # seconds that a program is left waiting in its timer
SNAPSHOT = {"NESTPROF_BACKING": "snapshot"}
OFTEN = {"NESTPROF_SNAPSHOT_MS": "50"}
SAMPLING = pytest.mark.parametrize("options", [(), ("--no-sample",)], ids=["sampled", "unsampled"])


@pytest.fixture
def survivor(build_program):
    return build_program("survivor.c", LINK)


def waiting(job):
    """Waits for a line of the survivor, and returns the CPU time of its work and when it ended."""
    _, seconds, since = job.stdout.readline().split()
    return float(seconds), float(since)


def waited(nestprof, *options, path="p.nprof"):
    return Table(nestprof, path, *options)["whole", "wait"]["total"]


def on_disk(nestprof):
    """A copy of the running job's directory: the original would be read up to the present."""
    copy = nestprof.directory / "copy.d"
    while True:
        shutil.rmtree(copy, ignore_errors=True)
        with contextlib.suppress(shutil.Error):  # a file was renamed meanwhile
            return shutil.copytree(nestprof.directory / "p.nprof.d", copy)


def await_sign_of_life(nestprof, *options):
    """Until the run directory has the wait so far, which a kill must not take back."""
    time.sleep(WAIT)
    wait_until(
        lambda: nestprof("timers", on_disk(nestprof), "--match", "wait").stdout.count("wait")
    )
    wait_until(lambda: waited(nestprof, *options, path=on_disk(nestprof)) >= WAIT)


def assert_survived(nestprof, reason, work, since, *options):
    """`work` is None for a run without samples."""
    longest = time.monotonic() - since + 0.1
    info = nestprof.json("info", "p.nprof")
    assert not info["complete"]
    assert reason in " ".join(info["warnings"])
    table = Table(nestprof, "p.nprof", *options)
    assert table.calls == {"whole": 1, "whole/work": 1, "whole/wait": 1}
    assert 0.99 * WAIT <= table["whole", "wait"]["total"] <= longest
    inner = table["whole", "work"]["total"] + table["whole", "wait"]["total"]
    assert inner * 0.999 <= table["whole"]["total"] <= info["wall"] * 1.001
    if work:
        assert nestprof.json("top", "p.nprof", *options)["total"] >= 0.5 * work


@BACKINGS
@SAMPLING
@pytest.mark.parametrize(
    ("ending", "status", "reason"),
    [
        ("crash", -signal.SIGSEGV, "killed by SIGSEGV"),
        ("overflow", -signal.SIGSEGV, "killed by SIGSEGV"),
        ("abort", -signal.SIGABRT, "killed by SIGABRT"),
        ("_exit", 3, "_exit(3) inside a timer"),
        ("handler_exits", 15, "_exit(15) inside a timer"),
        ("handler_raises", -signal.SIGTERM, "killed by SIGTERM"),
        ("handler_of_crash_returns", -signal.SIGSEGV, "killed by SIGSEGV"),
        ("handler_of_abort_returns", -signal.SIGABRT, "killed by SIGABRT"),
        ("die_in_sigsuspend", -signal.SIGTERM, "killed by SIGTERM"),
    ],
)
@pytest.mark.in_turn("options")
def test_program_ends_badly(nestprof, survivor, backing, options, ending, status, reason):
    command = [*RUN, *options, survivor, ending, WAIT]
    with Job(command, nestprof.directory, {"NESTPROF_BACKING": backing}) as job:
        work, since = waiting(job)
        assert job.wait(TIMEOUT) == status
    assert_survived(nestprof, reason, None if options else work, since)


@BACKINGS
@pytest.mark.parametrize("wrapper", [RUN, (*RUN, "--no-sample"), ()], ids=["run", "bare", "none"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.in_turn("number")
def test_sleeping_job_is_told_to_end(nestprof, survivor, backing, wrapper, number):
    env = {"NESTPROF_BACKING": backing} | ({} if wrapper else {"NESTPROF_OUTPUT": "p.nprof"})
    with Job([*wrapper, survivor, "sleep"], nestprof.directory, env) as job:
        _, since = waiting(job)
        time.sleep(WAIT)
        job.signal_all(number)
    assert job.returncode == -number
    assert_survived(nestprof, f"killed by {number.name}", None, since)


@SAMPLING
@pytest.mark.parametrize("env", [{}, SNAPSHOT | OFTEN], ids=["file", "snapshot"])
@pytest.mark.parametrize("ending", ["sleep", "outlive_sigterm"])
@pytest.mark.in_turn("options")
def test_sleeping_job_is_killed_with_its_wrapper(nestprof, survivor, env, options, ending):
    with Job([*RUN, *options, survivor, ending], nestprof.directory, env) as job:
        work, since = waiting(job)
        await_sign_of_life(nestprof)
        job.signal_all(signal.SIGKILL)
    assert_survived(nestprof, "killed without notice", None if options else work, since)


@pytest.mark.parametrize("env", [{}, SNAPSHOT | OFTEN], ids=["file", "snapshot"])
def test_killed_program_without_timers_keeps_its_wall_time(nestprof, env):
    with Job([*RUN, "sh", "-c", "echo; exec sleep 600"], nestprof.directory, env) as job:
        job.stdout.readline()
        wait_until(lambda: (nestprof.json("info", on_disk(nestprof))["wall"] or 0) >= WAIT)
        job.signal_all(signal.SIGKILL)
    info = nestprof.json("info", "p.nprof")
    assert info["wall"] >= WAIT
    assert not info["complete"]


def test_timer_of_a_killed_child_stops_with_it(nestprof, survivor):
    killer = 'read pid work since; kill -KILL "$pid"; echo "$since"'
    script = f'"$0" sleep | ({killer}); date +%s.%N; sleep 1'
    offset = time.time() - time.monotonic()
    words = nestprof(*RUN[1:], "sh", "-c", script, survivor, check=True).stdout.split()
    assert waited(nestprof, "--stat", "sum") <= float(words[1]) - offset - float(words[0]) + 0.1


def test_saving_snapshots_keeps_no_process_alive(nestprof, survivor):
    recording = nestprof.record(survivor, "end_main_thread", env=SNAPSHOT)
    assert nestprof.json("info", recording)["complete"]


@pytest.mark.parametrize(
    ("library", "order", "backing"),
    [
        ("openmpi", "inside", "file"),
        ("openmpi", "outside", "snapshot"),
        ("mpich", "inside", "snapshot"),
        ("mpich", "outside", "file"),
    ],
)
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGINT", "SIGKILL", "crash", "MPI_Abort"])
@pytest.mark.in_turn("order", "backing")
def test_mpi_job_ends_badly(nestprof, build_program, library, order, backing, ending):
    """Rank 0 is blocked in a barrier, and rank 1 sleeps."""
    program = build_program("survivor.c", ("-DWITH_MPI", *LINK), f"mpicc.{library}")
    crowding = ("--oversubscribe", "--bind-to", "none") if library == "openmpi" else ()
    launch = (require(f"mpiexec.{library}"), *crowding, "-n", 2)
    command = (*launch, *RUN) if order == "inside" else (*RUN, *launch)
    number = getattr(signal, ending, None)
    # Hydra answers a rank's end, by any cause, with SIGKILL for the others.
    is_killed = ending == "SIGKILL" or library == "mpich"
    env = {"NESTPROF_BACKING": backing} | (OFTEN if is_killed else {})
    arguments = ("sleep",) if number else (ending, 3 * WAIT)
    with Job([*command, program, *arguments], nestprof.directory, env) as job:
        (work, since), (_, other_since) = waiting(job), waiting(job)
        if number and is_killed:
            await_sign_of_life(nestprof, "--stat", "min")
        elif number:
            time.sleep(WAIT)
        if number:
            job.signal_all(number)
        job.wait(TIMEOUT)
    reason = {"SIGKILL": "without notice", "crash": "rank 1 killed by SIGSEGV"}.get(ending, ending)
    assert nestprof.json("info", "p.nprof")["ranks"] == 2
    for rank in (0, 1):
        assert_survived(nestprof, reason, work, min(since, other_since), "--rank", rank)


@pytest.mark.parametrize("script", ["exit 1", "kill -KILL $$"])
def test_failed_run_keeps_the_earlier_profile(nestprof, tmp_path, script):
    nestprof(*RUN[1:], "true", check=True)
    earlier = (tmp_path / "p.nprof").read_bytes()
    assert "kept as p.nprof.old1" in nestprof(*RUN[1:], "sh", "-c", script).stderr
    assert (tmp_path / "p.nprof.old1").read_bytes() == earlier
    assert script in nestprof.json("info", "p.nprof")["command"]


def test_packing_a_killed_run_keeps_the_earlier_profile_once(nestprof, survivor, tmp_path):
    nestprof(*RUN[1:], "true", check=True)
    with Job([*RUN, survivor, "sleep"], tmp_path) as job:
        waiting(job)
    for _ in range(2):
        nestprof("pack", "p.nprof.d", check=True)
    assert {path.name for path in tmp_path.iterdir()} == {"p.nprof", "p.nprof.d", "p.nprof.old1"}
    assert nestprof.json("info", "p.nprof.old1")["command"] == "true"


@BACKINGS
def test_ten_times_the_run_needs_no_more_room(nestprof, build_program, backing):
    program = build_program("lockstep.c", LINK)
    env = {"NESTPROF_BACKING": backing} | OFTEN
    short, long = (nestprof.record(program, steps, env=env) for steps in (4000, 40000))
    (space, resident), (later_space, later_resident) = (
        map(int, recording.stdout.split()) for recording in (short, long)
    )
    assert later_space <= space + 128  # kilobytes
    assert later_resident <= resident + 512


def test_ten_times_the_run_stores_the_same_paths(nestprof, build_program):
    """Without samples, which go on meeting paths that had none yet."""
    program = build_program("lockstep.c", LINK)
    used, tables, sizes = [], [], []
    for steps in ("01000", "10000"):
        env = {"NESTPROF_OUTPUT": steps, "NESTPROF_NO_SAMPLE": 1}
        execute([program, steps], cwd=nestprof.directory, env=env)
        (arena,) = (nestprof.directory / f"{steps}.d").glob("*.arena")
        used += struct.unpack_from("<Q", arena.read_bytes(), 16)
        nestprof("pack", f"{steps}.d", "-o", f"{steps}.nprof", check=True)
        tables.append(Table(nestprof, f"{steps}.nprof").calls)
        sizes.append((nestprof.directory / f"{steps}.nprof").stat().st_size)
    assert used[1] == used[0]
    assert tables[1] == {path: 10 * calls for path, calls in tables[0].items()}
    # Numbers are stored in as many bytes as they need, and ten times one needs at most one more.
    # A path has its time, calls and longest call, and every other one has two counters.
    assert sizes[1] - sizes[0] <= 4 * len(tables[0])


def test_names_have_a_cap_on_memory(nestprof, build_program):
    recording = nestprof.record(build_program("limited.c"), "name_without_end", check=False)
    assert recording.returncode == 5
    info = nestprof.warnings(recording)
    assert "no room for some timers" in info
