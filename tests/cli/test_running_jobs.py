"""Every view of a job that is still running, and `top --watch`."""

import contextlib
import fcntl
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import termios
import time

import pytest

import support
from jobs import Job, wait_until
from timers import LINK


def timer_rows(nestprof):
    done = nestprof("top", "job.nprof", "--metric", "time", "--format", "json")
    return {row["name"]: row for row in json.loads(done.stdout)["rows"]} if done.stdout else {}


@contextlib.contextmanager
def running(nestprof, *command):
    """Until the block ends. It begins once every rank has been in the first phase a while."""
    folder = nestprof.directory
    for name in ("next", "stop"):
        (folder / name).unlink(missing_ok=True)
    job = subprocess.Popen([nestprof.binary, "run", "-q", "-o", "job.nprof", *command], cwd=folder)
    try:
        wait_until(lambda: timer_rows(nestprof).get("first_phase timer", {}).get("min", 0) > 0.2)
        yield
    finally:
        (folder / "next").touch()
        (folder / "stop").touch()
        assert job.wait(support.TIMEOUT) == 0


@pytest.fixture
def serial(build_program):
    return build_program("steered.c", LINK)


@pytest.fixture
def two_ranks(build_program, require):
    program = build_program("steered.c", ("-DWITH_MPI", *LINK), "mpicc.openmpi")
    return [require("mpirun.openmpi"), "--oversubscribe", "-n", "2", program]


def test_every_view_sees_all_ranks(nestprof, serial, two_ranks, require):
    require("dot")
    with running(nestprof, serial):
        pass
    (nestprof.directory / "job.nprof").rename(nestprof.directory / "serial.nprof")
    views = {
        "report": "first_phase",
        "top": "first_phase",
        "tree": "first_phase",
        "timers": "first_phase timer",
        "callers first_phase": "main",
        "lines first_phase": "steered.c",
        "ranks": "oad balance",
        "diff job.nprof": "CPU time",
        "scale serial.nprof": "ranks",
        "info": "still running",
        "html -o /dev/stdout": "first_phase",
        "flame -o /dev/stdout": "first_phase",
        "graph -o /dev/stdout": "first_phase",
        "convert --to folded -o /dev/stdout": "main;first_phase",
    }
    with running(nestprof, *two_ranks):
        for view, words in views.items():
            command, *rest = view.split()
            assert words in nestprof(command, "job.nprof", *rest, check=True).stdout, view
        nestprof("pack", "job.nprof.d", "-o", "so-far.nprof", check=True)
        for profile in ("job.nprof", "job.nprof.d", "so-far.nprof"):
            info = nestprof.json("info", profile)
            assert (info["ranks"], info["complete"]) == (2, False)
            assert nestprof.rows(profile)["first_phase"]["min"] > 0
    assert nestprof.json("info", "job.nprof")["complete"]
    assert nestprof.json("info", "job.nprof.d")["complete"]


def test_a_view_that_meets_the_end_of_the_run_loses_nothing(nestprof, serial):
    with running(nestprof, serial):
        so_far = nestprof.json("top", "job.nprof")["total"]
        (nestprof.directory / "next").touch()
        (nestprof.directory / "stop").touch()
        while (nestprof.directory / "job.nprof.d").exists():
            assert nestprof.json("top", "job.nprof")["total"] >= so_far


def test_a_sleeping_rank_keeps_up_with_the_clock(nestprof, two_ranks):
    with running(nestprof, *two_ranks, "sleep"):
        before = timer_rows(nestprof)["first_phase timer"]["min"]
        time.sleep(0.5)
        assert timer_rows(nestprof)["first_phase timer"]["min"] > before + 0.499
        assert min(rank["wall"] for rank in nestprof.json("ranks", "job.nprof")["ranks"]) > 0.7


@pytest.fixture
def sleeper(nestprof, build_program):
    """When it fell asleep. It has no launcher, so only a reader can tell that it is still there."""
    command = [build_program("survivor.c", LINK), "sleep"]
    with Job(command, nestprof.directory, {"NESTPROF_OUTPUT": "job.nprof"}) as job:
        yield float(job.stdout.readline().split()[2])


def test_a_sleeping_program_is_read_up_to_now_but_a_copy_is_not(nestprof, sleeper):
    shutil.copytree(nestprof.directory / "job.nprof.d", nestprof.directory / "copy.d")
    copied = time.monotonic() - sleeper
    time.sleep(0.3)
    least = time.monotonic() - sleeper
    assert least <= timer_rows(nestprof)["wait"]["total"] <= time.monotonic() - sleeper + 0.1
    assert nestprof.json("info", "job.nprof")["wall"] >= least
    assert nestprof.rows("copy.d", "--metric", "time")["wait"]["total"] <= copied + 0.1


def documents(stream):
    text = ""
    for line in stream:
        text += line
        with contextlib.suppress(json.JSONDecodeError):
            document = json.loads(text)
            text = ""
            yield document | {"rows": {row["name"]: row for row in document["rows"]}}


def watch(nestprof, *options, **how):
    command = [nestprof.binary, "top", "--watch", "--interval", "0.2", *options]
    return subprocess.Popen(command, cwd=nestprof.directory, **how)


@pytest.mark.parametrize(
    ("metric", "suffix", "path"), [("cpu", "", "job.nprof"), ("time", " timer", "job.nprof.d")]
)
def test_watching_shows_the_last_interval(nestprof, two_ranks, metric, suffix, path):
    first, second = f"first_phase{suffix}", f"second_phase{suffix}"
    with running(nestprof, *two_ranks):
        options = (path, "--metric", metric, "--format", "json")
        watcher = watch(nestprof, *options, stdout=subprocess.PIPE, text=True)
        screens = documents(watcher.stdout)
        seen = [next(screens)]
        (nestprof.directory / "next").touch()
        while first in seen[-1]["rows"] or second not in seen[-1]["rows"]:
            assert len(seen) < 100
            seen.append(next(screens))
    *seen, whole = *seen, *screens
    assert watcher.wait() == 0
    assert whole["rows"] == nestprof.rows("job.nprof", "--metric", metric)
    intervals = sum(screen["rows"][first]["total"] for screen in seen if first in screen["rows"])
    assert intervals == pytest.approx(whole["rows"][first]["total"], rel=0.01)


def test_watching_a_sleeping_program(nestprof, sleeper):
    options = ("job.nprof", "--metric", "time", "--format", "json")
    with watch(nestprof, *options, stdout=subprocess.PIPE, text=True) as watcher:
        screens = documents(watcher.stdout)
        _, *intervals = (next(screens)["rows"] for _ in range(3))
        watcher.terminate()
    assert all(rows["wait"]["total"] > 0.199 and "work" not in rows for rows in intervals)


def test_watching_redraws_a_terminal(nestprof, serial):
    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 14, 90, 0, 0))
    shown = b""
    with running(nestprof, serial):
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
        watcher = watch(nestprof, "job.nprof", stdout=terminal, stderr=terminal, env=environment)
        os.close(terminal)
        while shown.count(b"the last") < 2:
            shown += os.read(reader, 4096)
    with contextlib.suppress(OSError):
        while more := os.read(reader, 4096):
            shown += more
    assert watcher.wait() == 0
    _, opening, interval, *_, closing = shown.decode().split("\033[H\033[J")
    assert opening.startswith("job.nprof: the first ")
    assert re.match(r"job.nprof: the last [\d.]+ m?s, of [\d.]+ m?s so far", interval)
    assert "first_phase" in interval and "still running" not in interval
    assert interval.count("\n") < 14
    assert closing.startswith("job.nprof: the whole run")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--watch", "absent.nprof"], "absent.nprof: No such file"),
        (["--watch", "a", "b"], "follows one run"),
        (["--watch", "--interval", "0", "a"], "--interval takes seconds"),
        (["--interval", "1", "a"], "needs --watch"),
    ],
)
def test_watching_refuses_bad_usage(nestprof, options, words):
    done = nestprof("top", *options)
    assert done.returncode == 2
    assert words in done.stderr
