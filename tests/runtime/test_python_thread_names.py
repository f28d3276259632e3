"""Threads carry the names that Python has for them."""

import json
import re
from pathlib import Path

from python_package import IMPORTABLE
from support import execute

PROGRAM = Path(__file__).parent / "programs" / "named_threads.py"


def test_threads_carry_their_python_names(nestprof, each_python):
    run = nestprof.record(each_python, PROGRAM, options=["--no-waits"])
    names = json.loads(run.stdout)
    every = ("--thread", f"0-{len(names)}")
    rows = nestprof.rows(run, "--by", "thread", "--metric", "wall", *every)
    shown = dict(re.fullmatch(r"thread (\d+) \((.*)\)", row).groups() for row in rows)
    kernels = each_python.name
    expected = [kernels, *(name or kernels for name in names)]
    assert shown == {str(number): name for number, name in enumerate(expected)}


def test_a_thread_that_slept_before_the_recording_has_its_name_and_frames(nestprof, each_python):
    script = """
import threading, time, nestprof
def asleep(): time.sleep(60)
threading.Thread(target=asleep, name="early sleeper", daemon=True).start()
with nestprof.record("late.nprof"): time.sleep(0.6)
"""
    execute([each_python, "-c", script], env=IMPORTABLE, cwd=nestprof.directory)
    sleeper = ("late.nprof", "--metric", "wall", "--thread", 1)
    assert list(nestprof.rows(*sleeper, "--by", "thread")) == ["thread 1 (early sleeper)"]
    assert "asleep" in nestprof.rows(*sleeper)
