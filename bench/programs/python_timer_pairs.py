"""Prints the nanoseconds of a hand-written timer and of nestprof's, in short alternate rounds."""

import contextlib
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator

import nestprof

ROUNDS, PAIRS = 200, 1000
totals: dict[str, float] = defaultdict(float)


@contextlib.contextmanager
def by_hand(name: str) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        totals[name] += time.perf_counter() - start


def nothing() -> None:
    pass


def blocks(timer: Callable[[str], contextlib.AbstractContextManager[None]]) -> float:
    start = time.perf_counter_ns()
    for _ in range(PAIRS):
        with timer("work"):
            pass
    return (time.perf_counter_ns() - start) / PAIRS


def calls(function: Callable[[], None]) -> float:
    start = time.perf_counter_ns()
    for _ in range(PAIRS):
        function()
    return (time.perf_counter_ns() - start) / PAIRS


for _ in range(ROUNDS):
    if sys.argv[1] == "decorator":
        print(calls(by_hand("work")(nothing)), calls(nestprof.timer("work")(nothing)))
    else:
        print(blocks(by_hand), blocks(nestprof.timer))
