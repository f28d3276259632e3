"""A profile tells truly how each process ended, in whichever container it ran."""

import os
import re
import signal
import struct
import sys

import pytest

import support
from harm_profile import count_processes
from jobs import Job, wait_until
from scenarios import assert_times_match

backings = pytest.mark.parametrize("backing", ["file", "snapshot"])

POOL = """
import multiprocessing, sys
if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        pool.map(abs, range(4))
"""


@pytest.fixture
def endings(build_program):
    return build_program("endings.c")


def assert_complete(nestprof, profile):
    info = nestprof.json("info", profile)
    assert info["complete"], info["warnings"]
    assert not re.search("killed|(?<!tick finds it )running|no record", " ".join(info["warnings"]))


@backings
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_python_pool_is_a_complete_run(nestprof, tmp_path, method, backing):
    (tmp_path / "pool.py").write_text(POOL)
    # cat waits for Python's resource tracker, which outlives the interpreter.
    script = f"{sys.executable} pool.py {method} | cat"
    assert_complete(
        nestprof, nestprof.record("sh", "-c", script, env={"NESTPROF_BACKING": backing})
    )


@backings
@pytest.mark.parametrize("scenario", ["terminates", "terminates_group", "kills_idler"])
def test_a_program_may_end_its_helpers(nestprof, endings, scenario, backing):
    run = nestprof.record(endings, scenario, env={"NESTPROF_BACKING": backing})
    assert_complete(nestprof, run)
    if run.stdout:
        assert_times_match(nestprof, run)


@backings
def test_a_script_may_end_its_helpers_as_they_start(nestprof, backing):
    script = "for i in $(seq 20); do sleep 100 & /bin/true; kill -9 $!; done; wait"
    assert_complete(
        nestprof, nestprof.record("sh", "-c", script, env={"NESTPROF_BACKING": backing})
    )


def test_sigkill_takes_a_helpers_time_only_from_a_snapshot(nestprof, endings):
    assert_complete(nestprof, nestprof.record(endings, "kills_worker"))
    run = nestprof.record(endings, "kills_worker", env={"NESTPROF_BACKING": "snapshot"})
    assert not nestprof.json("info", run)["complete"]
    assert re.search(r"SIGKILL from process \d+; .* last snapshot", nestprof.warnings(run))


@backings
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGSEGV])
def test_a_child_killed_from_outside_is_reported(nestprof, endings, tmp_path, number, backing):
    command = [support.BINARY, "run", "-q", "-o", "lost.nprof", endings, "loses"]
    with Job(command, tmp_path, {"NESTPROF_BACKING": backing}) as job:
        helper = int(job.stdout.readline())
        os.kill(helper, number)
        assert job.wait(support.TIMEOUT) == 0
    assert not nestprof.json("info", "lost.nprof")["complete"]
    assert f"Child process {helper} was killed" in nestprof.warnings("lost.nprof")


@backings
def test_a_time_limit_cuts_the_run_short(nestprof, backing):
    script = "timeout 0.5 sleep 100; true"
    run = nestprof.record("sh", "-c", script, env={"NESTPROF_BACKING": backing})
    assert not nestprof.json("info", run)["complete"]
    assert "killed by SIGTERM from process" in nestprof.warnings(run)


@pytest.fixture
def contained():
    """The words that start a command as process 1 of a container."""
    words = [support.require("unshare"), "-Urpf", "--mount-proc"]
    if support.execute([*words, "true"], check=False).returncode:
        pytest.skip("containers need the right to make namespaces")
    return " ".join(words)


def test_a_full_disk_kills_no_child(nestprof, tmp_path, contained):
    (tmp_path / "small").mkdir()
    script = f"""mount -t tmpfs -o size=64k none small
        {support.BINARY} run -q -o small/a.nprof bash -c 'for i in {{1..30}}; do (:); done'
        cp -r small/a.nprof.d ."""
    command = [*contained.split(), "sh", "-c", script]
    support.execute(command, cwd=tmp_path, env={"NESTPROF_BACKING": "snapshot"})
    warnings = nestprof.warnings("a.nprof.d")
    assert "could not save" in warnings and "killed" not in warnings


@backings
def test_containers_with_equal_pids_are_told_apart(nestprof, contained, backing):
    script = f"for i in 1 2 3 4; do {contained} sh -c 'sleep 0.2; true' & done; wait"
    run = nestprof.record("sh", "-c", script, env={"NESTPROF_BACKING": backing})
    assert_complete(nestprof, run)
    assert count_processes(nestprof, run) == 1 + 4 * 3


@pytest.mark.parametrize("nested", [False, True])
def test_a_container_may_be_made_behind_libcs_back(nestprof, contained, require, nested):
    """bubblewrap makes its process 1 by a bare clone. Nested, that has its parent's pid."""
    bwrap = [require("bwrap"), "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc"]
    command = [*contained.split(), *bwrap, "--as-pid-1"] if nested else bwrap
    run = nestprof.record(*command, "sh", "-c", "/bin/true; echo done")
    assert run.stdout == "done\n"
    assert_complete(nestprof, run)


def test_the_next_container_hides_no_killing(nestprof, contained):
    """It gets the same pids, and often the same number for its namespace."""
    script = f"""{contained} sh -c 'sh -c "kill -9 \\$\\$"; true'; sleep 0.1
        {contained} sh -c '/bin/true; true'"""
    run = nestprof.record("dash", "-c", script)
    assert "Child process 2 was killed without notice;" in nestprof.warnings(run)


def test_equal_pids_and_start_times_are_two_processes(nestprof, tmp_path, contained):
    script = f"for i in 1 2; do {contained} sh -c 'sleep 0.2; true' & done; wait"
    env = {"LD_PRELOAD": support.RUNTIME, "NESTPROF_OUTPUT": "twins", "NESTPROF_RATE": 1}
    support.execute(["sh", "-c", script], cwd=tmp_path, env=env)
    (pool,) = tmp_path.glob("twins.d/*.pool")
    slots, pid_at, start_at = bytearray(pool.read_bytes()), 160, 232
    twins = [
        slot
        for slot in range(0, len(slots), 1024)
        if struct.unpack_from("<i", slots, slot + pid_at) == (2,)
    ]
    assert len(twins) == 2
    struct.pack_into("8s", slots, twins[1] + start_at, slots[twins[0] + start_at :][:8])
    pool.write_bytes(slots)
    assert count_processes(nestprof, "twins.d") == 1 + 2 * 3


def test_a_process_in_a_container_is_seen_alive(nestprof, tmp_path, contained):
    command = [support.BINARY, "run", "-o", "live.nprof", *contained.split(), "sh", "-c"]
    with Job([*command, "echo; while :; do :; done"], tmp_path) as job:
        job.stdout.readline()
        warnings = nestprof.warnings("live.nprof.d")
    assert "Child process 1 was still running" in warnings


@backings
def test_rank_0_waits_for_a_rank_in_the_next_container(nestprof, tmp_path, contained, backing):
    def rank(number, script):
        command = [*contained.split(), support.BINARY, "run", "-q", "-o", "job.nprof"]
        place = {"PMI_RANK": str(number), "PMI_SIZE": "2", "NESTPROF_BACKING": backing}
        return Job([*command, "sh", "-c", script], tmp_path, place)

    os.mkfifo(tmp_path / "gate")
    with rank(1, "echo; read word <gate") as late:
        late.stdout.readline()
        with rank(0, "echo") as first:
            first.stdout.readline()
            seen = "1 still running"  # from here, outside both
            wait_until(lambda: f"(rank {seen})" in nestprof.warnings("job.nprof.d"))
            beside = support.execute(
                [*contained.split(), support.BINARY, "info", "--format=json", "job.nprof.d"],
                cwd=tmp_path,
            )
            assert "killed, or still running in another container" in beside.stdout
            (tmp_path / "gate").write_text("go\n")
            assert first.wait(support.TIMEOUT) == late.wait(support.TIMEOUT) == 0
    assert_complete(nestprof, "job.nprof")
    assert not (tmp_path / "job.nprof.d").exists()
