"""The budget of real programs, against what they measured of themselves."""

import os

import pytest

PASSIVE = {"OMP_WAIT_POLICY": "passive"}


@pytest.fixture
def program(build_program):
    return build_program("one_wait.c", "-fopenmp")


@pytest.mark.parametrize(
    "how, part", [("time", "sleep"), ("child", "child"), ("mutex", "lock"), ("critical", "lock")]
)
def test_a_wait_has_its_part_and_function(nestprof, program, how, part):
    recording = nestprof.record(program, how, env=PASSIVE)
    waits = nestprof.json("waits", recording)
    assert sum(waits["budget"].values()) == pytest.approx(waits["wall"])
    assert waits["wall"] == pytest.approx(nestprof.json("report", recording)["wall"])
    # The thread's own time, of which a busy machine turns some into waiting for a core.
    thread = "--thread", 1 if part == "lock" else 0
    own = nestprof.json("waits", recording, *thread)
    seconds = sum(
        row["seconds"]
        for row in own["rows"]
        if (row["activity"], row["name"]) == (part, f"await_{how}")
    )
    assert seconds > 0
    missing = float(recording.stdout) - seconds - own["budget"]["core"]
    assert missing < 0.5 * float(recording.stdout)


def test_threads_that_taskset_binds_to_one_core(nestprof, program, require):
    cores = sorted(os.sched_getaffinity(0))
    recording = nestprof.record(require("taskset"), "-c", cores[0], program, "work", env=PASSIVE)
    report = nestprof.json("report", recording)
    found = [each for each in report["diagnoses"] if each["kind"] == "shared-core"]
    assert all("taskset" in each["advice"] and each["seconds"] < 0.5 for each in found)
    # Other programs may take so much of the core that the second thread hardly matters.
    if os.cpu_count() > 1 and report["wall"] < min(2, 1.5 * float(recording.stdout)):
        assert found
