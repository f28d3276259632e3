"""Timers, stages, counters and labels from Python."""

import shutil
import sys
from pathlib import Path

import pytest

from python_package import IMPORTABLE, printed_by
from support import BUILD, Nestprof, execute
from timers import Table

TIMED = Path(__file__).with_name("programs") / "timed.py"
CALLS = {
    "setup": 1,
    "setup/plain": 1,
    "setup/failing": 1,
    "setup/failing/plain": 1,
    "setup/Fitter.fit": 1,
    "setup/static": 1,
    "setup/--é\\x00\\udc80": 1,
    "generator": 2,
    "generator/across yields": 2,
    "reader": 1,
    "maker": 1,
    "coroutine": 4,
    "coroutine/across awaits": 12,
    "cancelled": 1,
    "async generator": 2,
    "first": 1,
    "first/second": 1,
    "second": 0,
    "in thread": 1500,
    "in thread/plain": 1500,
    "forking": 1,
    "forking/plain": 1,
    "nap": 1,
}


def test_every_kind_of_timer(nestprof, each_python):
    recording = nestprof.record(each_python, TIMED, env=IMPORTABLE)
    table = Table(nestprof, recording)
    assert table.calls == CALLS
    assert not set(table.blamed) & {path[-1] for path in table.rows}
    assert table["setup"]["kind"] == "stage"
    assert (table["setup"]["flops"], table["setup"]["counters"]) == (200, {"cells": 4})
    assert 0.049 < table["nap"]["total"] < 1.02 * float(recording.stdout.split()[1])
    assert nestprof.json("info", recording)["labels"]["mesh"] == "64"


def test_nothing_happens_when_nothing_is_recorded(tmp_path):
    done = execute([sys.executable, TIMED], env=IMPORTABLE, cwd=tmp_path)
    assert (done.stdout.split()[0], done.stderr, list(tmp_path.iterdir())) == ("ok", "", [])
    source = "print(json.dumps(open('/proc/self/maps').read()))"
    assert "libnestprof" not in printed_by(sys.executable, source)


def test_with_the_output_variable_alone(nestprof):
    env = IMPORTABLE | {"NESTPROF_OUTPUT": "alone"}
    execute([sys.executable, TIMED], env=env, cwd=nestprof.directory)
    assert Table(nestprof, "alone").calls == CALLS


def test_under_the_command_of_another_installation(tmp_path):
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, tmp_path / folder, symlinks=True)
    other = Nestprof(tmp_path, tmp_path / "bin/nestprof")
    source = "import nestprof\nwith nestprof.timer('a'): print(open('/proc/self/maps').read())"
    recording = other.record(sys.executable, "-c", source, env=IMPORTABLE)
    assert Table(other, recording).calls == {"a": 1}
    assert str(BUILD / "lib") not in recording.stdout


def test_a_generator_is_not_timed_while_its_reader_works(nestprof):
    source = """
import nestprof, time
@nestprof.timer("items")
def items():
    yield from range(3)
reading, before = 0, time.monotonic()
for _ in items():
    start = time.monotonic()
    time.sleep(0.03)
    reading += time.monotonic() - start
print(time.monotonic() - before - reading)
"""
    recording = nestprof.record(sys.executable, "-c", source, env=IMPORTABLE)
    assert Table(nestprof, recording)["items"]["total"] < 1.02 * float(recording.stdout)


def test_stop_and_start_choose_what_is_sampled(nestprof):
    source = """
import nestprof, time
for name, switch in (("paused", nestprof.stop), ("sampled", nestprof.start)):
    switch()
    with nestprof.timer(name):
        until = time.process_time() + 0.15
        while time.process_time() < until:
            sum(range(5000))
"""
    recording = nestprof.record(sys.executable, "-c", source, env=IMPORTABLE)
    rows = nestprof.rows(recording, "--by", "timer")
    assert "sampled" in rows
    assert "paused" not in rows


@pytest.mark.parametrize("call", ["timer(5)", "stage(None)", "count('a', [])", "timer('a')(int)"])
def test_a_slip_shows_even_when_nothing_is_recorded(call):
    command = [sys.executable, "-c", f"import nestprof; nestprof.{call}"]
    assert "TypeError" in execute(command, env=IMPORTABLE, check=False).stderr


def test_the_package_s_own_frames_are_left_out(nestprof):
    source = """
import nestprof, time
@nestprof.timer("a")
def items():
    for _ in range(100):
        yield callee()
@nestprof.timer("b")
def callee():
    sum(range(300))
def caller():
    until = time.process_time() + 0.4
    while time.process_time() < until:
        list(items())
caller()
"""
    options = ["--rate", 1000]
    recording = nestprof.record(sys.executable, "-c", source, env=IMPORTABLE, options=options)
    rows = nestprof.json("tree", recording, "--threshold", 0, "--under", "^caller$", "-n", 0)[
        "rows"
    ]
    assert not {row["module"] for row in rows} & {"_timers.py", "_wrappers.py", "_runtime.py"}
    assert "[nestprof]" in {row["name"] for row in rows}

    def callers(pattern):
        rows = nestprof.json("callers", recording, pattern)["rows"]
        return {row["name"] for row in rows if row["relation"] == "caller"}

    assert "items" in callers("^callee$")
    assert "caller" in callers("^items$")
    assert "[nestprof]" not in callers(r"^\[nestprof\]$")
