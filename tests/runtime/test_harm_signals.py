"""A program keeps its signals, its timers and its waits, and its profile is right."""

import sys

import pytest

import support
from harm_profile import BOTH_CLOCKS, assert_right_profile


@pytest.fixture
def waits(build_program):
    return build_program("harm_waits.c", "-lrt")


@pytest.mark.parametrize(
    "scenario",
    [
        "handles",
        "handles_once",
        "handles_all",
        "handles_in_old_ways",
        "resets",
        "resets_for_ever",
        "ignores_and_blocks_across_exec",
        "blocks",
        "blocks_in_old_ways",
        "waits",
        "suspends",
        "reads_descriptor",
        "jumps",
        "sends",
    ],
)
@pytest.mark.one_finder
def test_the_program_may_use_our_signal(unharmed, nestprof, build_program, scenario):
    assert_right_profile(nestprof, unharmed(build_program("harm_signals.c"), scenario))


@BOTH_CLOCKS
@pytest.mark.parametrize(
    "scenario", ["waits", "waits_with_handler", "waits_blocked", "waits_in_handler"]
)
@pytest.mark.one_finder
def test_waits_and_errno_are_undisturbed(unharmed, nestprof, waits, scenario, rate):
    assert_right_profile(nestprof, unharmed(waits, scenario, rate=rate))


@pytest.mark.parametrize("scenario", ["woken", "suspends_often"])
@pytest.mark.one_finder
def test_a_wait_may_unblock_signals(unharmed, nestprof, waits, scenario):
    assert_right_profile(nestprof, unharmed(waits, scenario))


@pytest.mark.parametrize("scenario", ["interval_timers", "alarms", "posix_timers"])
@pytest.mark.one_finder
def test_the_program_keeps_its_timers(unharmed, nestprof, waits, scenario):
    assert_right_profile(nestprof, unharmed(waits, scenario))


@pytest.fixture(scope="module")
def go_library(require, tmp_path_factory):
    library = tmp_path_factory.mktemp("go") / "library.so"
    source = support.PROGRAMS / "harm_library.go"
    support.execute([require("go"), "build", "-buildmode=c-shared", "-o", library, source])
    return library


def test_a_go_library_in_a_program_with_an_alternate_stack(unharmed, nestprof, go_library):
    script = "import ctypes, sys; print(sum(ctypes.CDLL(sys.argv[1]).Survive() for _ in range(5)))"
    run = unharmed(sys.executable, "-X", "faulthandler", "-c", script, go_library)
    assert run.stdout == "5\n"
    assert nestprof.rows(run)["main.spin"]["self"] > 0
