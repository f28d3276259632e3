"""The sampler puts time where it was spent."""

import pytest

import support
from harm import BACKINGS
from scenarios import EDGE, assert_times_match, measured
from schedule import wide


@pytest.fixture
def timed(build_program):
    return build_program("sampler_time.c")


@pytest.mark.parametrize("rate", [100, 250, wide(1000), 4000])
def test_split_over_functions_threads_and_a_child(nestprof, timed, rate):
    run = nestprof.record(timed, "split", options=["--rate", rate])
    expected = measured(run)
    rows = nestprof.rows(run)
    assert nestprof.json("top", run)["total"] == pytest.approx(expected.pop("usage"), rel=0.03)
    # perf_event gives no stack to the ticks that fall in the kernel.
    kernel = rows["[kernel]"]["total"] if "[kernel]" in rows else 0
    for name, seconds in expected.items():
        margin = max(0.05 * seconds, EDGE)
        assert seconds - margin - kernel <= rows[name]["total"] <= seconds + margin, name
    assert kernel < 0.2 * sum(expected.values())
    assert nestprof.json("info", run)["whole_stacks"] >= 0.995


def test_threads_have_their_names_and_no_frame_of_ours(nestprof, timed):
    run = nestprof.record(timed, "split")
    worker = nestprof.rows(run, "--by", "thread")["thread 1 (worker)"]
    assert worker["total"] == pytest.approx(measured(run)["in_thread"], rel=0.03)
    callers = nestprof.json("tree", run, "--inverted", "--threshold", 5)["rows"]
    assert "start_posix_thread" not in {row["name"] for row in callers}


@pytest.mark.parametrize("scenario", ["c11_thread", "system_time"])
def test_time_is_placed(nestprof, timed, scenario):
    assert_times_match(nestprof, nestprof.record(timed, scenario))


def test_system_time_goes_to_no_other_function_at_a_high_rate(nestprof, timed):
    run = nestprof.record(timed, "system_time", options=["--rate", 2000])
    expected = measured(run)
    assert nestprof.rows(run)["first"]["total"] <= expected["first"] + EDGE
    assert nestprof.json("top", run)["total"] == pytest.approx(expected["usage"], rel=0.03)


def test_time_out_of_reach_is_unsampled(nestprof, timed):
    run = nestprof.record(timed, "blocked_behind_libc")
    rows, expected = nestprof.rows(run), measured(run)
    assert rows["[unsampled]"]["total"] == pytest.approx(expected["first"], abs=2 * EDGE)
    assert rows["second"]["total"] == pytest.approx(expected["second"], abs=EDGE)


def test_a_deep_stack_is_whole(nestprof, timed):
    run = nestprof.record(timed, "deep", 2000)
    assert nestprof.json("info", run)["whole_stacks"] >= 0.995


def test_a_deeper_stack_is_truncated_visibly(nestprof, timed):
    run = nestprof.record(timed, "deep", 3000)
    assert_times_match(nestprof, run)
    rows = nestprof.rows(run)
    assert rows["[truncated]"]["total"] >= rows["first"]["total"]


@BACKINGS
def test_the_arena_grows(nestprof, timed, backing):
    run = nestprof.record(timed, "many_paths", env={"NESTPROF_BACKING": backing})
    assert_times_match(nestprof, run)
    assert "[overflow]" not in nestprof.rows(run)


@BACKINGS
def test_a_file_size_limit_loses_stacks_but_no_time(nestprof, timed, backing):
    run = nestprof.record(timed, "many_paths", 20_000, env={"NESTPROF_BACKING": backing})
    assert_times_match(nestprof, run)
    assert nestprof.rows(run)["[overflow]"]["total"] > 0.1


def test_the_wall_clock_sees_sleep(nestprof, timed):
    run = nestprof.record(timed, "doze", options=["--clock", "wall"])
    assert nestprof.json("top", run)["metric"] == "wall"
    assert_times_match(nestprof, run)


@pytest.mark.parametrize("option", ["--paused", "--no-sample"])
def test_sampling_can_be_off(nestprof, timed, option):
    info = nestprof.json("info", nestprof.record(timed, "deep", 1, options=[option]))
    assert not info["samples"]
    assert info["cpu"] >= 0.3


def test_a_run_shorter_than_a_period_has_no_samples(nestprof):
    run = nestprof.record("true", options=["--rate", 10])
    assert not nestprof.json("info", run)["samples"]


def test_go_keeps_its_preemption(nestprof, require, tmp_path):
    program = tmp_path / "preempted"
    support.execute([require("go"), "build", "-o", program, support.PROGRAMS / "preempted.go"])
    run = nestprof.record(program, options=["--rate", 4000])
    assert run.stdout == "collected\n"
    assert nestprof.json("info", run)["samples"] > 0


def test_a_sanitized_program(nestprof, build_program):
    program = build_program("sampler_time.c", "-fsanitize=address")
    assert_times_match(nestprof, nestprof.record(program, "deep", 10))
    nestprof.record(program, "short_threads", 20)


@pytest.mark.parametrize("clock", ["cpu", "wall"])
def test_slow_walks_leave_the_program_its_time(nestprof, build_program, clock):
    options = ["--rate", 10000, "--clock", clock]
    run = nestprof.record(build_program("slow_walk.c"), options=options)
    seconds = measured(run)
    assert seconds["deep"] < 4 * seconds["shallow"]
    assert nestprof.rows(run)["descend"]["total"] > 0.7 * seconds["deep"]
