"""Checks the profile of a program built on programs/harm_scenario.h."""

from collections import Counter

import pytest

from harm import HIGHEST_RATE
from scenarios import EDGE

# The highest rate uses perf_event where it can, and the default one CPU timers.
BOTH_CLOCKS = pytest.mark.parametrize("rate", [HIGHEST_RATE, 250])


def reported(recording):
    """The figures that the program wrote to standard error, summed by name."""
    figures = Counter()
    for line in recording.stderr.splitlines():
        name, value = line.split()
        figures[name] += float(value)
    return figures


def assert_right_profile(nestprof, recording, expected=None, *, whole=0.99):
    """The total and each reported function have their time, and that share of stacks is whole."""
    expected = reported(recording) if expected is None else expected
    top = nestprof.json("top", recording, "-n", 0)
    totals = Counter({row["name"]: row["total"] for row in top["rows"]})
    if usage := expected.pop("usage", None):
        assert top["total"] == pytest.approx(usage, rel=0.05, abs=EDGE)
    for name, seconds in expected.items():
        margin = max(0.1 * seconds, EDGE)
        # perf_event gives no stack to the ticks that fall in the kernel.
        assert seconds - margin - totals["[kernel]"] <= totals[name] <= seconds + margin, name
        assert totals[name] > 0.1 * seconds, name
    info = nestprof.json("info", recording)
    assert not info["samples"] or info["whole_stacks"] >= whole
    return totals
