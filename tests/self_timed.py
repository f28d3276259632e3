"""Compares a profile with the times that a program printed on standard error."""

import dataclasses
import re

from scenarios import assert_times_match, measured


def _times_as_output(recording):
    lines = re.findall(r"^\w+ [\d.]+\n", recording.stderr, flags=re.MULTILINE)
    return dataclasses.replace(recording, stdout="".join(lines))


def self_timed(recording):
    """The seconds that the program printed, summed by name."""
    return measured(_times_as_output(recording))


def assert_right_profile(nestprof, recording, *functions):
    """The profile is complete, and has just the time that these functions measured."""
    seconds = self_timed(recording)
    assert seconds.keys() >= set(functions), recording.stderr
    times = "".join(f"{name} {seconds[name]}\n" for name in functions)
    assert_times_match(nestprof, dataclasses.replace(recording, stdout=times))
    info = nestprof.json("info", recording)
    assert info["complete"], info["warnings"]


def count_processes(nestprof, profile):
    counters = nestprof.json("info", profile)["counters"]
    return next(counter["value"] for counter in counters if counter["name"] == "processes")
