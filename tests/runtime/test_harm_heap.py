"""A program may allocate and map memory at any moment, and see each failure as it would alone."""

import pytest

from support import require

MB = 1 << 20


def linked(build_program, *flags):
    library = build_program("harm_heap_library.c", ["-ldl", *flags], shared=True)
    return build_program("harm_heap.c", [library, "-ldl", "-Wl,-z,now"])


def assert_heap_was_recorded(nestprof, recording):
    assert nestprof.json("top", recording, "--metric", "heap-allocated")["total"] >= 8 * MB


@pytest.mark.parametrize(
    "scenario",
    [
        "before_main",
        "in_dlsym",
        "in_handlers",
        "around_fork",
        "at_threads_end",
        "at_exit",
        "keeps_errors",
    ],
)
def test_allocation_at_awkward_moments(unharmed, nestprof, build_program, scenario):
    assert_heap_was_recorded(nestprof, unharmed(linked(build_program), scenario))


def test_another_wrapper_still_sees_the_earliest_calls(unharmed, build_program):
    recording = unharmed(linked(build_program, "-DWRAPS"), "before_main")
    assert recording.stdout.startswith("e e 1\n")


def test_allocation_fails_under_a_limit_on_address_space(unharmed, nestprof, build_program):
    limited = (require("prlimit"), f"--as={200 * MB}")
    recording = unharmed(*limited, linked(build_program), "runs_out")
    assert 100 * MB < nestprof.json("top", recording, "--metric", "heap-peak")["total"] < 200 * MB
