"""Checks the profile of a program built on programs/harm_scenario.h."""

import re
from collections import Counter

import pytest

from harm import HIGHEST_RATE
from scenarios import EDGE

# The highest rate uses perf_event where it can, and the default one CPU timers.
BOTH_CLOCKS = pytest.mark.parametrize("rate", [HIGHEST_RATE, 250])


def reported(recording):
    """The figures that the program wrote to standard error, summed by name."""
    figures = Counter()
    for name, value in re.findall(r"^(\S+) ([\d.]+)$", recording.stderr, flags=re.MULTILINE):
        figures[name] += float(value)
    return figures


def time_of_slow_samples(nestprof, recording):
    """It is on the program's clocks, but we show it as our own, at the top level."""
    rows = nestprof.json("tree", recording, "--threshold", 0)["rows"]
    return sum(row["total"] for row in rows if row["depth"] == 0 and row["name"] == "[nestprof]")


def assert_right_profile(nestprof, recording, expected=None, *, whole=0.99):
    """The total and each reported function have their time, and that share of stacks is whole."""
    expected = reported(recording) if expected is None else expected
    top = nestprof.json("top", recording, "-n", 0)
    totals = Counter({row["name"]: row["total"] for row in top["rows"]})
    if usage := expected.pop("usage", None):
        assert top["total"] == pytest.approx(usage, rel=0.05, abs=EDGE)
    # perf_event gives no stack to the ticks that fall in the kernel.
    elsewhere = totals["[kernel]"]
    if totals["[nestprof]"]:
        elsewhere += time_of_slow_samples(nestprof, recording)
    for name, seconds in expected.items():
        margin = max(0.1 * seconds, EDGE)
        assert seconds - margin - elsewhere <= totals[name] <= seconds + margin, name
        assert totals[name] > 0.1 * seconds, name
    info = nestprof.json("info", recording)
    assert not info["samples"] or info["whole_stacks"] >= whole
    return totals


def assert_complete_profile(nestprof, recording, *functions, whole=0.95):
    """No process was cut short, and each of these functions has the time that it reported."""
    seconds = reported(recording)
    assert seconds.keys() >= set(functions), recording.stderr
    assert_right_profile(
        nestprof, recording, {name: seconds[name] for name in functions}, whole=whole
    )
    info = nestprof.json("info", recording)
    assert info["complete"], info["warnings"]


def count_processes(nestprof, profile):
    counters = nestprof.json("info", profile)["counters"]
    return next(counter["value"] for counter in counters if counter["name"] == "processes")
