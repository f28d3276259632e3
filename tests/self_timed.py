"""Checks the profile of a family of processes, whose standard error holds more than figures."""

import dataclasses
import re

from harm_profile import assert_right_profile, reported


def self_timed(recording):
    """The seconds that the processes reported, summed by name."""
    lines = re.findall(r"^\w+ [\d.]+\n", recording.stderr, flags=re.MULTILINE)
    return reported(dataclasses.replace(recording, stderr="".join(lines)))


def assert_complete_profile(nestprof, recording, *functions, whole=0.95):
    """No process was cut short, and each of these functions has the time that it reported."""
    seconds = self_timed(recording)
    assert seconds.keys() >= set(functions), recording.stderr
    assert_right_profile(
        nestprof, recording, {name: seconds[name] for name in functions}, whole=whole
    )
    info = nestprof.json("info", recording)
    assert info["complete"], info["warnings"]


def count_processes(nestprof, profile):
    counters = nestprof.json("info", profile)["counters"]
    return next(counter["value"] for counter in counters if counter["name"] == "processes")
