"""The metric `wall` divides each thread's lifetime as the kernel's clocks do."""

from collections import Counter

import pytest

import support
from harm import BACKINGS
from scenarios import EDGE, measured

ON_CPU = {"[system]", "[page faults]", "[file system]"}
BLOCKED = {"[lock]", "[file]", "[pipe]", "[sleep]", "[child]", "[blocked]"}
STATES = ON_CPU | BLOCKED | {"[core]"}
HEAP_METRICS = ["heap-peak", "heap-live", "heap-allocated"]
NAP = 0.3


@pytest.fixture(scope="module")
def program(build_program):
    return build_program("wall_time.c", "-ldl")


@pytest.fixture(scope="module")
def each_kind(module_nestprof, program):
    return module_nestprof.record(program, "each_kind")


def by_state(nestprof, run, *options):
    """Seconds by state, with user time under None."""
    rows = nestprof.json("tree", run, "--metric", "wall", "--threshold", 0, "-n", 0, *options)
    seconds, path = Counter(), []
    for row in rows["rows"]:
        path[row["depth"] :] = [row["name"]]
        seconds[next((name for name in path if name in STATES), None)] += row["self"]
    return seconds


def among(seconds, states):
    return sum(seconds[state] for state in states)


def lifetime(nestprof, run, *options):
    return nestprof.json("top", run, "--metric", "wall", *options)["total"]


def test_the_parts_are_those_of_the_clocks(nestprof, each_kind):
    seconds, expected = by_state(nestprof, each_kind), measured(each_kind)
    info = nestprof.json("info", each_kind)
    assert info["metrics"] == ["cpu", "wall", *HEAP_METRICS]
    assert expected["life"] <= seconds.total() <= info["wall"] + EDGE
    on_cpu = seconds[None] + among(seconds, ON_CPU)
    assert on_cpu == pytest.approx(nestprof.json("top", each_kind)["total"], abs=EDGE)
    assert among(seconds, ON_CPU) == pytest.approx(expected["system"], abs=0.15 * on_cpu)
    assert among(seconds, BLOCKED) > NAP / 2


def test_system_time_has_its_path_and_cause(nestprof, each_kind):
    faulting = by_state(nestprof, each_kind, "--under", "^touch_pages$")
    writing = by_state(nestprof, each_kind, "--under", "^write_file$")
    computing = by_state(nestprof, each_kind, "--under", "^compute$")
    assert faulting["[page faults]"] > faulting["[file system]"] == 0
    assert writing["[file system]"] > writing["[page faults]"] + writing["[system]"]
    assert computing[None] > among(computing, ON_CPU)
    written = by_state(nestprof, each_kind, "--under", "/written.dat$")
    assert written["[file system]"] > writing["[file system]"] / 2


def test_states_leave_rows_and_exports_alone(nestprof, each_kind, tmp_path):
    rows = nestprof.rows(each_kind, "--metric", "wall")
    assert not ON_CPU & set(rows)
    name = next(name for name in rows if "pwrite" in name)
    assert rows[name]["self"] >= 0.999 * nestprof.rows(each_kind)[name]["self"]
    tree = nestprof.json("tree", each_kind, "--threshold", 0, "-n", 0)["rows"]
    assert not STATES & {row["name"] for row in tree}
    nestprof("convert", each_kind, "--to", "callgrind", "-o", "callgrind.out", check=True)
    assert "events: cpu_ns\n" in (tmp_path / "callgrind.out").read_text()


@pytest.mark.parametrize("ending", ["exit", "exec", "kill"])
def test_a_thread_without_samples_has_its_lifetime(nestprof, program, ending):
    run = nestprof.record(program, "idle_threads", ending, check=ending != "kill")
    expected = measured(run)
    napper = lifetime(nestprof, run, "--thread", 1)
    assert expected["napper"] - 1e-5 <= napper <= expected["around_napper"] + 1e-5
    # A killed process was last seen at a sample, and under load those may be far apart.
    least = expected["compute"] / 2 if ending == "kill" else expected["waiter"] - 1e-5
    most = nestprof.json("info", run)["wall"] - expected["napper"] + EDGE
    assert least <= lifetime(nestprof, run, "--thread", 2) <= most


def test_the_wait_for_a_core_goes_to_what_was_running(nestprof, program):
    run = nestprof.record(program, "one_core")
    queue = measured(run)["queue"]
    assert by_state(nestprof, run)["[core]"] >= queue - EDGE
    assert by_state(nestprof, run, "--under", "^compute$")["[core]"] >= queue / 2


def test_a_pause_has_no_wall_time(nestprof, program):
    run = nestprof.record(program, "between_pauses", options=["--paused"])
    expected = measured(run)
    assert expected["inner"] - 1e-5 <= lifetime(nestprof, run) <= expected["outer"] + 1e-3


def test_the_wall_clock_has_states_too(nestprof, program):
    run = nestprof.record(program, "each_kind", options=["--clock", "wall"])
    assert nestprof.json("info", run)["metrics"] == ["wall", *HEAP_METRICS]
    assert by_state(nestprof, run, "--under", "^nap$")["[sleep]"] > NAP / 2
    assert by_state(nestprof, run, "--under", "^write_file$")["[file system]"] > 0


def test_a_high_rate_keeps_system_time(nestprof, program):
    run = nestprof.record(program, "each_kind", options=["--rate", 2000])
    seconds = by_state(nestprof, run)
    on_cpu = seconds[None] + among(seconds, ON_CPU)
    assert on_cpu == pytest.approx(nestprof.json("top", run)["total"], abs=EDGE)
    assert seconds["[page faults]"] > 0


@BACKINGS
def test_writes_are_counted_once_and_without_our_own(nestprof, program, backing):
    run = nestprof.record(program, "family_writes", env={"NESTPROF_BACKING": backing})
    counters = {row["name"]: row["value"] for row in nestprof.json("info", run)["counters"]}
    assert (counters["write-calls"], counters["write-bytes"]) == (200, 2000)


@BACKINGS
def test_writes_are_counted_across_exec(nestprof, program, backing):
    run = nestprof.record(program, "family_writes", "again", env={"NESTPROF_BACKING": backing})
    counters = {row["name"]: row["value"] for row in nestprof.json("info", run)["counters"]}
    assert (counters["write-calls"], counters["write-bytes"]) == (400, 4000)


def test_a_generated_run_adds_up_exactly(nestprof, tmp_path):
    support.execute([support.BUILD / "bench" / "generate_run", tmp_path / "run.nprof.d", 2, 200])
    nestprof("pack", "run.nprof.d", "-o", "run.nprof", check=True)
    seconds = by_state(nestprof, "run.nprof", "--rank", 1)
    info = nestprof.json("info", "run.nprof", "--rank", 1)
    assert seconds.total() == pytest.approx(info["wall"], abs=1e-6)
    assert seconds[None] + among(seconds, ON_CPU) == pytest.approx(info["cpu"], abs=1e-6)
    assert seconds["[core]"] == pytest.approx(info["cpu"] / 5000, abs=1e-6)
    assert all(seconds[state] > 0 for state in ON_CPU)
