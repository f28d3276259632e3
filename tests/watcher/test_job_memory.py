"""The memory of a whole job. Programs hold theirs until the run directory shows it, so that no test
depends on how soon it is looked at."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import struct
import time
from pathlib import Path

import pytest

from jobs import Job, family, wait_until
from support import BINARY, TIMEOUT, execute

MIB = 1 << 20
BLOCK = 64  # MiB
RUN = [BINARY, "run", "-q", "-o", "job.nprof"]


@pytest.fixture(scope="module")
def program(build_program):
    return build_program("holds_memory.c")


def await_blocks(nestprof, blocks):
    def is_shown():
        time.sleep(0.05)
        done = nestprof("info", "job.nprof.d", "--format", "json")
        peak = None if done.returncode else json.loads(done.stdout)["job_peak_memory"]
        return (peak or 0) >= 0.97 * blocks * BLOCK * MIB

    wait_until(is_shown)


@contextlib.contextmanager
def holding(nestprof, command, blocks):
    with Job(command, nestprof.directory) as job:
        job.program = int(job.stdout.readline())
        await_blocks(nestprof, blocks)
        yield job


def release(nestprof, job):
    (nestprof.directory / "gate").touch()
    job.wait(TIMEOUT)
    return nestprof.json("info", "job.nprof")


def in_blocks(size):
    """To the nearest, since the programs themselves and the runtime add a little."""
    return round(size / MIB / BLOCK)


@pytest.mark.parametrize(
    ("kind", "blocks"), [("own", 3), ("inherited", 1), ("rewritten", 4), ("segment", 1)]
)
def test_workers_add_up_and_shared_pages_count_once(nestprof, program, kind, blocks):
    with holding(nestprof, [*RUN, program, kind, 3, BLOCK], blocks) as job:
        info = release(nestprof, job)
    assert (in_blocks(info["job_peak_memory"]), in_blocks(info["peak_memory"])) == (blocks, 1)
    (host,) = info["host_memory"]
    assert (host["host"], host["peak"]) == (os.uname().nodename, info["job_peak_memory"])
    assert host["kill"] is None
    assert nestprof.json("memory", "job.nprof")["job_peak_memory"] == info["job_peak_memory"]


def test_workers_in_turns_do_not_add_up(nestprof, program):
    info = nestprof.json("info", nestprof.record(program, "turns", 4, BLOCK))
    assert info["peak_memory"] <= info["job_peak_memory"] < 2.5 * BLOCK * MIB


def two_ranks(*commands):
    """Each under its own `run`, as a launcher starts them."""
    lines = [
        f"FLUX_JOB_ID=7 FLUX_JOB_SIZE=2 FLUX_TASK_RANK={rank} {shlex.join(map(str, command))} &"
        for rank, command in enumerate(commands)
    ]
    return ["sh", "-c", " ".join([*lines, "wait"])]


def finish_ranks(nestprof, job):
    (nestprof.directory / "gate").touch()
    job.wait(TIMEOUT)
    if (nestprof.directory / "job.nprof.d").exists():  # left for ranks that may be late
        return "job.nprof.d"
    return "job.nprof"


def test_ranks_add_up_and_each_has_its_own(nestprof, program):
    command = two_ranks([*RUN, program, "own", 1, BLOCK], [*RUN, program, "own", 1, 2 * BLOCK])
    with holding(nestprof, command, 3) as job:
        profile = finish_ranks(nestprof, job)
    assert in_blocks(nestprof.json("info", profile)["job_peak_memory"]) == 3
    ranks = nestprof.json("ranks", profile)["ranks"]
    assert [in_blocks(rank["peak_memory"]) for rank in ranks] == [1, 2]


def test_each_host_has_its_own(nestprof, program, hosts):
    folder = shlex.quote(str(nestprof.directory))

    def on(rank):
        words = shlex.join(map(str, [*RUN, program, "own", rank + 1, BLOCK]))
        place = f"FLUX_JOB_ID=7 FLUX_JOB_SIZE=2 FLUX_TASK_RANK={rank}"
        return [hosts.remote_shell, hosts.names[rank], f"cd {folder} && {place} {words}"]

    with holding(nestprof, two_ranks(on(0), on(1)), 3) as job:
        info = nestprof.json("info", finish_ranks(nestprof, job))
    assert in_blocks(info["job_peak_memory"]) == 3
    shown = [(host["host"], in_blocks(host["peak"])) for host in info["host_memory"]]
    assert shown == list(zip(hosts.names, (1, 2), strict=True))


def test_a_host_under_the_launcher_counts_once(nestprof, program, hosts, require):
    """Unlike a real host's, the ranks of this one descend from `run`."""
    launcher = [require("mpirun.openmpi"), "--allow-run-as-root", "-n", 2]
    launcher += ["--mca", "plm_rsh_agent", hosts.remote_shell, "-host", ",".join(hosts.names)]
    words = shlex.join(map(str, [*RUN, *launcher, program, "own", 1, 4 * BLOCK]))
    line = f"cd {shlex.quote(str(nestprof.directory))} && {words}"
    with holding(nestprof, [hosts.remote_shell, hosts.names[0], line], 8) as job:
        job.stdout.readline()
        info = release(nestprof, job)
    assert [round(host["peak"] / (4 * BLOCK * MIB)) for host in info["host_memory"]] == [1, 1]


@pytest.fixture(scope="module")
def killed(module_nestprof, program):
    """The run directory of a job that was killed whole, with its allocation nearly full."""
    slurm = ["env", f"SLURM_MEM_PER_NODE={2 * BLOCK + 4}"]
    with holding(module_nestprof, [*slurm, *RUN, program, "own", 2, BLOCK], 2) as job:
        job.signal_all(signal.SIGKILL)
    return module_nestprof.directory / "job.nprof.d"


def test_a_killed_job_keeps_its_peak_and_its_limit(nestprof, killed):
    info = nestprof.json("info", killed)
    assert (info["complete"], in_blocks(info["job_peak_memory"])) == (False, 2)
    assert in_blocks(info["peak_memory"]) == 1
    (host,) = info["host_memory"]
    assert (host["limit"], host["limit_kind"]) == ((2 * BLOCK + 4) * MIB, "slurm")
    assert host["kill"] == "near-limit"


def overwrite(offset, form, value):
    def damage(log):
        struct.pack_into(form, log, offset, value)
        return log

    return damage


DAMAGES = {
    "magic": overwrite(0, "8s", b"nonsense"),
    "endless host": overwrite(72, "72s", b"x" * 72),
    "ends before it starts": overwrite(160, "Q", 0),
    "shift": overwrite(224, "I", 64),
    "bins": overwrite(228, "I", 1 << 20),
    "cut": lambda log: log[:-1],
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_log_gives_no_figure(nestprof, killed, damage):
    copy = shutil.copytree(killed, nestprof.directory / "copy")
    (log,) = copy.glob("*.memory")
    log.write_bytes(DAMAGES[damage](bytearray(log.read_bytes())))
    info = nestprof.json("info", copy)
    assert info["job_peak_memory"] is None
    assert "The job's memory is unknown" in " ".join(info["warnings"])


def test_what_was_not_metered_is_unknown(nestprof, killed):
    copy = shutil.copytree(killed, nestprof.directory / "copy")
    next(copy.glob("*.memory")).unlink()
    info = nestprof.json("info", copy)
    assert (info["job_peak_memory"], info["host_memory"]) == (None, [])


def test_merged_runs_shared_no_moment(nestprof, program, killed):
    other = nestprof.record(program, "turns", 1, 1)
    nestprof("convert", killed, other, "--to", "nprof", "-o", "both.nprof", check=True)
    assert nestprof.json("info", "both.nprof")["job_peak_memory"] is None


def cgroup_mounts():
    lines = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    first = [words[1] for words in lines if words[2] == "cgroup" and "memory" in words[3]]
    return first or [words[1] for words in lines if words[2] == "cgroup2"]


def count_kills(group, kills):
    for name in ("memory.events", "memory.oom_control"):
        (group / "new").write_text(f"oom_kill_disable 0\noom_kill {kills}\n")
        (group / "new").replace(group / name)


@pytest.mark.parametrize(("kills", "verdict"), [(6, "out-of-memory"), (5, None)])
def test_only_the_kernels_count_proves_a_kill_for_memory(nestprof, program, kills, verdict):
    """The group is a folder of ours, which only this job sees in the place of the real one."""
    if not cgroup_mounts() or execute(["unshare", "--mount", "true"], check=False).returncode:
        pytest.skip("playing a cgroup needs the right to make namespaces")
    group = nestprof.directory / "group"
    group.mkdir()
    for name in ("memory.max", "memory.limit_in_bytes"):
        (group / name).write_text(f"{1000 * MIB}\n")
    count_kills(group, 5)
    script = f'mount --bind group {shlex.quote(cgroup_mounts()[0])} && exec "$@"'
    confined = ["unshare", "--mount", "sh", "-c", script, "sh"]
    with holding(nestprof, [*confined, *RUN, program, "own", 1, BLOCK], 1) as job:
        count_kills(group, kills)
        os.kill(family(job.program)[1], signal.SIGKILL)
        (host,) = release(nestprof, job)["host_memory"]
    assert (host["limit"], host["limit_kind"], host["kill"]) == (1000 * MIB, "cgroup", verdict)
