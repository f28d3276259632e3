"""SIGKILL at seeded random moments: 40 of them, or 1,000 in a soak.

The program is tests/programs/lockstep.c, whose figures agree with each other at every instant.
"""

import random
import shutil
import signal
import time

import pytest

from harm import BACKINGS
from jobs import Job, wait_until
from support import BINARY, TIMEOUT, require
from timers import LINK, Table

RUN = (BINARY, "run", "-q", "-o", "p.nprof", "--rate", 1000)
PATHS, FLOPS, ITEMS = 200, 1000003, 999983
THREADS, STEPS, ENDLESS = 2, 400, 10**12
SHARES = 5  # so that the workers of a soak can divide it


@pytest.fixture
def lockstep(build_program):
    return build_program("lockstep.c", LINK)


@pytest.fixture
def moments(request, soaking, nestprof):
    """Fractions from 0 to 1. Before each, the folder holds only the profile of an earlier run."""
    nestprof("run", "-q", "-o", "p.nprof", "true", check=True)
    earlier = (nestprof.directory / "p.nprof").read_bytes()
    chance = random.Random(request.node.name)

    def each():
        for _ in range(50 if soaking else 2):
            shutil.rmtree(nestprof.directory)
            nestprof.directory.mkdir()
            (nestprof.directory / "p.nprof").write_bytes(earlier)
            yield chance.random(), earlier

    return each()


def assert_whole_values(nestprof, path, seconds, exact):
    """`exact` is false for a snapshot, which is copied while the threads go on."""
    info = nestprof.json("info", path)
    assert not any("could be read" in text or "not be read" in text for text in info["warnings"])
    assert (info["wall"] or 0) <= seconds
    assert (info["cpu"] or 0) <= THREADS * seconds
    if "cpu" in info["metrics"]:
        assert 0 <= nestprof.json("top", path)["total"] <= THREADS * seconds
    if "time" not in info["metrics"]:
        return
    table = Table(nestprof, path)
    steps = table.calls.get("step", 0)
    leaves = {key[1]: row for key, row in table.rows.items() if key[-1] == "leaf"}
    for key, row in table.rows.items():
        assert 0 <= row["total"] <= THREADS * seconds
        if len(key) > 1:
            assert row["total"] <= table[key[:-1]]["total"] * (1 + 1e-6)
    for row in leaves.values():
        assert (row["flops"] or 0) % FLOPS == 0
        if exact:
            assert 0 <= row["calls"] - (row["flops"] or 0) // FLOPS <= THREADS
            assert abs(row["calls"] - steps / PATHS) <= THREADS
    if "items" in info["metrics"]:
        assert nestprof.json("top", path, "--metric", "items")["total"] % ITEMS == 0
    if exact:
        assert 0 <= steps - sum(row["calls"] for row in leaves.values()) <= THREADS
    if info["complete"]:
        assert steps == THREADS * STEPS


def assert_sound(nestprof, earlier, seconds, exact=True):
    """Whatever is in sight opens, and the name gives the earlier run only if nothing is newer."""
    folder = nestprof.directory
    assert {path.name for path in folder.glob("[!.]*")} <= {"p.nprof", "p.nprof.d"}
    if (folder / "p.nprof").read_bytes() != earlier:
        shutil.copy(folder / "p.nprof", folder / ".copy")
        assert nestprof.json("info", ".copy")["complete"]
        assert_whole_values(nestprof, ".copy", seconds, exact)
        if (folder / "p.nprof.d").exists():
            assert nestprof.json("info", "p.nprof.d")["complete"]
    elif nestprof.json("info", "p.nprof")["command"] != "true":
        assert_whole_values(nestprof, "p.nprof", seconds, exact)
    else:
        assert all(
            not path.read_bytes().startswith(b"NPPARENA") for path in folder.glob("*.d/*.arena")
        )


def kill_after(command, folder, seconds, env=None, once=lambda: True):
    """Returns an upper bound of the job's wall time."""
    start = time.monotonic()
    with Job(command, folder, env) as job:
        wait_until(lambda: once() or job.poll() is not None)
        time.sleep(seconds)
        job.signal_all(signal.SIGKILL)
    return time.monotonic() - start


def duration(command, folder):
    start = time.monotonic()
    with Job(command, folder) as job:
        assert job.wait(TIMEOUT) == 0
    return time.monotonic() - start


@pytest.mark.parametrize("share", range(SHARES))
@BACKINGS
def test_kill_while_recording(nestprof, lockstep, moments, backing, share):
    """Snapshots follow each other without a pause. The last share is killed as it starts."""
    env = {"NESTPROF_BACKING": backing, "NESTPROF_SNAPSHOT_MS": "1"}
    folder, at_start = nestprof.directory, share == SHARES - 1
    for fraction, earlier in moments:
        seconds = kill_after(
            [*RUN, lockstep, ENDLESS, THREADS],
            folder,
            fraction * (0.01 if at_start else 0.08),
            env,
            once=lambda: (folder / "p.nprof.d").exists(),
        )
        assert (folder / "p.nprof").read_bytes() == earlier
        assert_sound(nestprof, earlier, seconds, exact=backing == "file")


@pytest.mark.parametrize("share", range(SHARES))
def test_kill_while_run_packs(nestprof, lockstep, moments, share):
    command = [*RUN, lockstep, STEPS, THREADS]
    whole = duration(command, nestprof.directory)
    for fraction, earlier in moments:
        seconds = kill_after(command, nestprof.directory, whole * (0.3 + 0.8 * fraction))
        assert_sound(nestprof, earlier, seconds)
        if (nestprof.directory / "p.nprof").read_bytes() == earlier:
            assert not list(nestprof.directory.glob(".*.removed"))


@pytest.mark.parametrize("share", range(SHARES))
def test_kill_while_pack_packs(nestprof, lockstep, moments, tmp_path_factory, share):
    source = tmp_path_factory.mktemp("source")
    seconds = duration(["env", "NESTPROF_OUTPUT=p", lockstep, STEPS, THREADS], source)
    before = {path: path.read_bytes() for path in source.glob("p.d/*")}
    command = [BINARY, "pack", source / "p.d", "-o", "p.nprof"]
    whole = duration(command, source)
    for fraction, earlier in moments:
        kill_after(command, nestprof.directory, whole * 1.1 * fraction)
        assert_sound(nestprof, earlier, seconds)
        assert (nestprof.directory / "p.nprof").read_bytes() in (
            earlier,
            (source / "p.nprof").read_bytes(),
        )
    assert before == {path: path.read_bytes() for path in source.glob("p.d/*")}


def test_raw_data_goes_only_after_the_profile_is_synced_and_in_place(nestprof, tmp_path):
    calls = "trace=fsync,rename,renameat,renameat2,unlink,unlinkat"
    command = [require("strace"), "-y", "-o", "trace", "-e", calls, *RUN, "true"]
    duration(["env", "ASAN_OPTIONS=detect_leaks=0", *command], tmp_path)
    lines = (tmp_path / "trace").read_text().splitlines()

    def first(*words):
        return next(i for i, line in enumerate(lines) if all(word in line for word in words))

    placed = first("rename", '"p.nprof"')
    assert first("fsync", f"{tmp_path}/.nestprof-") < placed < first("fsync", f"{tmp_path}>")
    assert first("fsync", f"{tmp_path}>") < first("rename", ".removed") < first("unlink", ".arena")
