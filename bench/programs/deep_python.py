"""Measures how much time is taken from a Python program, 30 distinct functions deep.

As in interrupted.c, short steps between reads of the clock are its own progress. The rest of its
wall time, less what it waited for a core, went to interrupts, handlers, or a tracer's stops.

usage: deep_python.py SECONDS
prints "measured", its own seconds, the seconds taken from it, and its parent's CPU seconds
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

DEPTH = 30
LONGEST_STEP_NS = 1000  # a turn of the loop takes some 150 ns, and a signal well over this
PARENT_CPU_CLOCK = ~os.getppid() << 3 | 2  # as clock_getcpuclockid makes it


def unqueued_ns() -> int:
    """A clock that stands still while this thread waits for a core."""
    while True:
        before = Path("/proc/self/schedstat").read_text().split()[1]
        now = time.monotonic_ns()
        if Path("/proc/self/schedstat").read_text().split()[1] == before:
            return now - int(before)


def watch_clock(seconds: float) -> None:
    read, wanted, own = time.monotonic_ns, int(seconds * 1e9), 0
    parent_start, start = time.clock_gettime(PARENT_CPU_CLOCK), unqueued_ns()
    last = read()
    while own < wanted:
        now = read()
        if now - last <= LONGEST_STEP_NS:
            own += now - last
        last = now
    taken = unqueued_ns() - start - own
    parent = time.clock_gettime(PARENT_CPU_CLOCK) - parent_start
    print("measured", own * 1e-9, taken * 1e-9, parent, flush=True)


def caller_of(callee: Callable[[float], None], name: str) -> Callable[[float], None]:
    """Each has its own code object: recursion would flatter a walker that caches by address."""
    names: dict[str, Any] = {"callee": callee}
    exec(f"def {name}(seconds): callee(seconds)", names)
    caller: Callable[[float], None] = names[name]
    return caller


outermost: Callable[[float], None] = watch_clock
for level in range(DEPTH - 2):  # the module and watch_clock are the other two
    outermost = caller_of(outermost, f"level_{level}")
outermost(float(sys.argv[1]))
