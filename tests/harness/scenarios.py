"""Compares a profile with what a program built on programs/scenario.h measured of itself."""

from collections import Counter

import pytest

# A sample is charged all the time since the one before, so each change of function can misplace
# a few kernel ticks on a busy machine.
EDGE = 0.024


def measured(recording):
    """The seconds that the program printed, summed by name."""
    seconds = Counter()
    for line in recording.stdout.splitlines():
        name, value = line.split()
        seconds[name] += float(value)
    return seconds


def assert_times_match(nestprof, recording):
    """Each function that reported its time is within 5%, and the total within 3%."""
    expected = measured(recording)
    assert expected
    top = nestprof.json("top", recording, "-n", 0)
    totals = {row["name"]: row["total"] for row in top["rows"]}
    if usage := expected.pop("usage", None):
        assert top["total"] == pytest.approx(usage, rel=0.03)
    for name, seconds in expected.items():
        assert totals.get(name) == pytest.approx(seconds, rel=0.05, abs=EDGE), name
