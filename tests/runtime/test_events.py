"""`run --event`, on the kernel's software events, which need no counter of the processor."""

import pytest

from mpi_jobs import LAUNCHERS
from support import execute, require

FAULTS = ("--event", "page-faults")
BY_FAULTS = ("--metric", "page-faults", "--no-inline")
FORBIDDEN = "perf_event is forbidden"


@pytest.fixture
def program(nestprof, build_program):
    done = nestprof("run", "-q", "-o", "probe.nprof", *FAULTS, "true")
    if "cannot sample" in done.stderr:
        pytest.skip(done.stderr)
    return build_program("page_faults.c")


@pytest.fixture
def forbidding(build_program):
    return build_program("without_perf_event.c")


def measured(recording):
    pairs = [line.split() for line in recording.stderr.splitlines()]
    return {pair[0]: int(pair[1]) for pair in pairs if len(pair) == 2 and pair[1].isdigit()}


def assert_faults(rows, expected):
    assert {name: rows[name]["self"] for name in expected} == pytest.approx(expected, rel=0.05)


def test_faults_by_function_agree_with_getrusage(nestprof, program):
    recording = nestprof.record(program, options=[*FAULTS, "--event", "minor-faults,task-clock"])
    expected = measured(recording)
    assert set(expected) == {"few", "many", "in_thread", "in_child"}
    assert_faults(nestprof.rows(recording, *BY_FAULTS), expected)
    assert_faults(nestprof.rows(recording, "--metric", "minor-faults", "--no-inline"), expected)
    lines = nestprof.json("lines", recording, "^touch$", "--metric", "page-faults")["rows"]
    assert "volatile" in max(lines, key=lambda line: line["self"])["text"]
    assert nestprof.json("top", recording)["metric"] == "cpu"
    assert nestprof.json("top", recording, "--metric", "task-clock")["unit"] == "seconds"


def test_signals_and_descriptors_stay_the_programs(unharmed, program):
    recording = unharmed(program, "hostile", options=FAULTS)
    expected = measured(recording)
    rows = unharmed.nestprof.rows(recording, *BY_FAULTS)
    assert rows["[unsampled]"]["self"] >= 0.95 * expected.pop("few")
    assert_faults(rows, expected)


def test_a_rank_that_cannot_count_is_left_out(nestprof, program, forbidding):
    launcher = [require(LAUNCHERS["mpich"][0])]
    ranks = ["-n", 1, program, ":", "-n", 1, forbidding, program]
    recording = nestprof.record(*launcher, *ranks, options=FAULTS)
    top = nestprof.json("top", recording, *BY_FAULTS)
    (many,) = (row for row in top["rows"] if row["name"] == "many")
    assert many["min"] == many["total"] == pytest.approx(measured(recording)["many"], rel=0.05)
    warnings = " ".join(top["warnings"])
    assert FORBIDDEN in warnings and "not counted are left out: 1." in warnings
    done = nestprof("top", recording, *BY_FAULTS, "--rank", 1)
    assert done.returncode and "was not counted on the chosen ranks" in done.stderr


def test_a_forbidden_event_is_refused_before_the_run(nestprof, forbidding):
    from_within = [forbidding, nestprof.binary, "run", *FAULTS, "echo", "ran"]
    done = execute(from_within, check=False, cwd=nestprof.directory)
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot sample page-faults" in done.stderr and FORBIDDEN in done.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--event", "cycle"], "there is no event 'cycle'. The events are cycles,"),
        (["--event", "r12g"], "there is no event 'r12g'"),
        (["--event", "context-switches"], "nestprof waits"),
        (["--event", "r1,r2,r3,r4,r5,r6,r7,r8,r9"], "at most 8 events"),
        ([*FAULTS, "--no-sample"], "which --no-sample turns off"),
    ],
)
def test_bad_events_are_explained(nestprof, options, words):
    done = nestprof("run", *options, "echo", "ran")
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
