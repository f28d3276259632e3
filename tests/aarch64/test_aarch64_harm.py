"""Scenarios of runtime/test_harm_*.py, without the comparison of times that emulation upsets."""

import pytest


@pytest.mark.parametrize(
    ("source", "scenario"),
    [("harm_signals.c", "handles"), ("harm_signals.c", "jumps"), ("harm_stacks.c", "contexts")],
)
def test_the_program_is_unharmed(unharmed, build_program, source, scenario):
    recording = unharmed(build_program(source), scenario, rate=1000)
    assert unharmed.nestprof.json("info", recording)["samples"] > 0
