"""The watcher finds where threads are blocked, and the program cannot tell."""

import os
import random
import shlex

import pytest

from jobs import Job, wait_until
from mpi_jobs import LAUNCHERS
from support import BINARY, RUNTIME, execute, require

LINKED = f"-D_GNU_SOURCE -L{RUNTIME.parent} -Wl,-rpath,{RUNTIME.parent} -lnestprof"
NOTE = "no watcher could see"


@pytest.fixture(scope="module")
def blocked(build_program):
    return build_program("blocked.c", LINKED)


def stacks(nestprof, profile, *options):
    """Seconds of wall time by call path."""
    tree = nestprof.json("tree", profile, "--metric", "wall", "--threshold", 0, "-n", 0, *options)
    paths, path = {}, ()
    for row in tree["rows"]:
        path = (*path[: row["depth"]], row["name"])
        if row["self"]:
            paths[path] = paths.get(path, 0) + row["self"]
    return paths


def seconds_in(paths, *names):
    return sum(seconds for path, seconds in paths.items() if set(names) <= set(path))


def measured(output):
    return {name: float(seconds) for name, seconds in map(str.split, output.splitlines())}


def assert_seen(paths, seconds, *names):
    """A busy machine delays the looks, each of which stands for the time since the last."""
    assert seconds_in(paths, *names) == pytest.approx(seconds, rel=0.6), paths


@pytest.mark.parametrize("backing", ["file", "snapshot"])
def test_each_wait_has_its_cause_and_place(nestprof, blocked, backing):
    run = nestprof.record(blocked, "causes", env={"NESTPROF_BACKING": backing})
    paths, own = stacks(nestprof, run), measured(run.stdout)
    for name, *state in [
        ("naps", "[sleep]"),
        ("polls_nothing", "[sleep]"),
        ("takes_lock", "[lock]"),
        ("joins", "[lock]"),
        ("runs_command", "[child]"),
        ("reads_pipe", "[pipe]", "pipe"),
        ("locks_file", "[file]", str(nestprof.directory / "held.lock")),
    ]:
        assert_seen(paths, own[name], name, *state)
    assert not seconds_in(paths, "[broken stack]", "[lock]")
    assert NOTE not in nestprof.warnings(run)
    assert not list(nestprof.directory.glob("*.d"))


@pytest.mark.parametrize("flags", ["-O0", "-O2 -fno-omit-frame-pointer"])
def test_frame_pointers_are_found_among_stale_addresses(nestprof, build_program, flags):
    run = nestprof.record(build_program("blocked.c", f"{flags} {LINKED}"), "frames")
    paths = stacks(nestprof, run)
    for name, seconds in measured(run.stdout).items():
        assert_seen(paths, seconds, "_start", "main", "frames", name, "[sleep]")
    assert not seconds_in(paths, "litters", "[sleep]")


def test_a_wait_lies_under_the_open_timers(nestprof, blocked):
    run = nestprof.record(blocked, "timers")
    own = measured(run.stdout)
    inner, outer = (stacks(nestprof, run, "--under", timer) for timer in ("inner", "outer"))
    assert_seen(inner, own["naps"], "naps", "[sleep]")
    assert not seconds_in(inner, "joins") + seconds_in(inner, "polls_nothing")
    assert_seen(outer, own["polls_nothing"], "polls_nothing", "[sleep]")


def test_idle_threads_leave_looks_for_the_others(nestprof, blocked):
    run = nestprof.record(blocked, "crowd")
    paths = stacks(nestprof, run)
    assert seconds_in(paths, "naps", "[sleep]")
    assert seconds_in(paths, "joins", "[lock]")
    assert seconds_in(paths, "idles", "[sleep]") > 20 * measured(run.stdout)["naps"]


def test_a_coroutine_has_a_whole_stack(nestprof, blocked):
    paths = stacks(nestprof, nestprof.record(blocked, "coroutine"))
    assert seconds_in(paths, "naps", "[sleep]")
    assert not seconds_in(paths, "[broken stack]", "[sleep]")


def test_a_pause_is_not_watched(nestprof, blocked):
    run = nestprof.record(blocked, "paused")
    paths = stacks(nestprof, run)
    assert not seconds_in(paths, "polls_nothing")
    assert_seen(paths, measured(run.stdout)["naps"], "naps", "[sleep]")


def test_a_child_is_followed_through_fork_and_exec(nestprof, blocked):
    run = nestprof.record(blocked, "family")
    paths = stacks(nestprof, run)
    for name, seconds in measured(run.stdout).items():
        assert_seen(paths, seconds, name, "[sleep]")
    assert seconds_in(paths, "family", "[child]")


def test_a_library_that_is_loaded_later_has_whole_stacks(nestprof):
    script = "import time; time.sleep(0.1); import ctypes; ctypes.CDLL(None).usleep(500000)"
    run = nestprof.record(require("/usr/bin/python3"), "-c", script, options=["--no-python"])
    paths = stacks(nestprof, run)
    assert_seen(paths, 0.5, "_start", "ffi_call", "usleep", "[sleep]")


@pytest.mark.parametrize("mpi", LAUNCHERS)
@pytest.mark.parametrize("order", ["inside", "outside"])
def test_every_rank_is_watched_once(nestprof, blocked, mpi, order):
    launcher = [require(LAUNCHERS[mpi][0]), *LAUNCHERS[mpi][1:], "-n", 2]
    run = [BINARY, "run", "-q", "-o", "job.nprof"]
    words = launcher + run if order == "inside" else run + launcher
    execute([*words, blocked, "nap"], cwd=nestprof.directory)
    for rank in (0, 1):
        assert_seen(stacks(nestprof, "job.nprof", "--rank", rank), 0.4, "naps", "[sleep]")


def test_a_rank_on_another_host_is_watched(nestprof, blocked, hosts):
    launcher = [require("mpirun.openmpi"), "--allow-run-as-root", "-host", hosts.names[1], "-n", 1]
    words = [BINARY, "run", "-q", "-o", "job.nprof", *launcher]
    words += ["--mca", "plm_rsh_agent", hosts.remote_shell, blocked, "nap"]
    line = f"cd {shlex.quote(str(nestprof.directory))} && {shlex.join(map(str, words))}"
    execute([hosts.remote_shell, hosts.names[0], line])
    assert_seen(stacks(nestprof, "job.nprof"), 0.4, "naps", "[sleep]")


def test_the_program_cannot_tell(nestprof, blocked):
    alone = execute([blocked, "suspects"]).stdout
    assert alone.startswith("threads 1,")
    run = nestprof.record(blocked, "suspects")
    assert run.stdout == alone
    assert seconds_in(stacks(nestprof, run), "suspects", "[sleep]")


def test_a_rank_that_leaves_its_watcher_behind_cannot_tell(nestprof, blocked):
    launcher = [require("mpirun.mpich"), "-n", 2]
    alone = execute([*launcher, blocked, "suspects"]).stdout.splitlines()
    words = [*launcher, BINARY, "run", "-q", blocked, "suspects"]
    assert sorted(execute(words, cwd=nestprof.directory).stdout.splitlines()) == sorted(alone)


def test_no_waits_leaves_the_total(nestprof, blocked):
    run = nestprof.record(blocked, "hides", options=["--no-waits"])
    paths = stacks(nestprof, run)
    assert not seconds_in(paths, "[sleep]")
    assert_seen(paths, 0.8, "[blocked]")
    assert NOTE not in nestprof.warnings(run)


def test_a_hidden_process_keeps_its_total_and_gets_a_note(nestprof, blocked):
    unprivileged = [require("setpriv"), "--bounding-set=-sys_ptrace"] if os.getuid() == 0 else []
    words = [*unprivileged, BINARY, "run", "-q", "-o", "hidden.nprof", blocked, "hides"]
    execute(words, cwd=nestprof.directory)
    paths = stacks(nestprof, "hidden.nprof")
    assert not seconds_in(paths, "[sleep]")
    assert_seen(paths, 0.8, "[blocked]")
    assert nestprof.warnings("hidden.nprof").count(NOTE) == 1


@pytest.fixture(scope="module")
def killed(module_nestprof, blocked):
    """The directory of a job that was read while it waited, and then killed."""
    nestprof, directory = module_nestprof, module_nestprof.directory / "job.nprof.d"
    with Job([BINARY, "run", "-o", "job.nprof", blocked, "stays"], nestprof.directory) as job:
        job.stdout.readline()
        wait_until(lambda: seconds_in(stacks(nestprof, directory), "pause", "[sleep]"))
        # A killed job ends at its last heartbeat, and a busy launcher stores those seldom.
        (arena,) = directory.glob("*.arena")
        written = arena.stat().st_mtime_ns
        wait_until(lambda: arena.stat().st_mtime_ns > written)
    return directory


def test_a_killed_job_keeps_its_waits(module_nestprof, killed):
    paths = stacks(module_nestprof, killed)
    assert_seen(paths, 0.4, "naps", "[sleep]")
    assert seconds_in(paths, "stays", "pause", "[sleep]")


def test_damaged_waits_cost_only_their_detail(module_nestprof, killed):
    (file,) = killed.glob("*.waits")
    sound, chance = file.read_bytes(), random.Random(1)
    total = sum(stacks(module_nestprof, killed).values())
    try:
        file.write_bytes(sound[:-8])
        assert f"{file.name}: byte " in module_nestprof.warnings(killed)
        for _ in range(12):
            damaged = bytearray(sound)
            for _ in range(3):
                damaged[-1 - chance.randrange(400)] = chance.choice([0, 1, 8, 255])
            file.write_bytes(damaged)
            assert sum(stacks(module_nestprof, killed).values()) == pytest.approx(total, abs=1e-3)
    finally:
        file.write_bytes(sound)
