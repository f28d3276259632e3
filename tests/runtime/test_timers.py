"""Timers in whole programs: times, the join with samples, threads, slips and limits."""

import csv
import io
import os
import signal

import pytest

from scenarios import EDGE, measured
from support import execute
from timers import LINK, OUTSIDE, Table


@pytest.fixture(scope="module")
def program(build_program):
    return build_program("timer_scenarios.c", ("-fopenmp", *LINK))


@pytest.fixture
def run(nestprof, program):
    """Records a scenario, and returns the recording and its table."""

    def record(*arguments, **options):
        recording = nestprof.record(program, *arguments, **options)
        return recording, Table(nestprof, recording)

    return record


def assert_clocked(recording, row):
    """Within 0.5% of what the program's own clock saw just inside and just outside the timer."""
    seconds, name = measured(recording), row["name"]
    assert 0.995 * seconds[f"{name}.least"] <= row["total"] <= 1.005 * seconds[f"{name}.most"]


def sampled(seconds):
    return pytest.approx(seconds, rel=0.05, abs=EDGE)


@pytest.mark.parametrize("clock", [None, "monotonic"])
def test_times_match_the_programs_clock(run, clock):
    recording, table = run("times", env={"NESTPROF_TIMER_CLOCK": clock})
    assert table.calls == {"busy": 1, "asleep": 1, "often": 20}
    for name in table.calls:
        assert_clocked(recording, table[name])
    assert 0.0298 <= table["often"]["longest"] <= table["often"]["total"] - 0.018
    assert table[OUTSIDE]["kind"] == "other"
    outermost = sum(row["total"] for path, row in table.listed if len(path) == 1)
    assert outermost == pytest.approx(table.document["total"])
    assert not table.blamed


def test_timers_work_without_sampling(run):
    recording, table = run("times", options=["--no-sample"])
    assert_clocked(recording, table["asleep"])


def test_samples_know_their_timers(nestprof, run):
    recording, _ = run("joins")
    seconds = measured(recording)

    under = nestprof.rows(recording, "--under", "^solve$")
    assert "in_no_timer" not in under
    assert under["in_solve"]["total"] == sampled(seconds["in_solve"])
    assert under["in_smooth"]["total"] == sampled(seconds["in_smooth"])

    by_timer = nestprof.rows(recording, "--by", "timer")
    assert by_timer["solve"]["self"] == sampled(seconds["in_solve"])
    assert by_timer["solve"]["total"] == sampled(seconds["in_solve"] + seconds["in_smooth"])

    table = Table(nestprof, recording, "--functions")
    for timers, function in [(("solve",), "in_solve"), (("solve", "smooth"), "in_smooth")]:
        parent = ("main stage", *timers)
        rows = [r for path, r in table.listed if path[:-1] == parent and r["kind"] == "function"]
        assert sum(row["cpu"] for row in rows) == sampled(seconds[function])
        assert all(row["self"] is None and row["total"] is None for row in rows)


def test_flat_table_has_a_row_per_name_and_stage(nestprof, run):
    recording, table = run("flat")
    top = nestprof.json("top", recording, "--metric", "time", "-n", 0)["rows"]
    rows = {(row["stage"], row["name"]): row for row in top}
    assert len(rows) == len(top)
    assert rows["first", "leaf"]["calls"] == 2
    assert rows["second", "leaf"]["total"] == pytest.approx(table["second", "leaf"]["total"])
    assert rows["first", "descend"]["calls"] == 5
    assert rows["first", "descend"]["total"] == pytest.approx(table["first", "descend"]["total"])
    assert "very fine" in nestprof("info", recording, check=True).stdout


def test_threads_go_under_their_creators_timer(run):
    _, table = run("threads")
    assert table.calls == {"parallel": 1, "parallel/job": 2}
    parent, job = table["parallel"], table["parallel", "job"]
    assert job["inferred"]
    assert not parent["inferred"]
    assert 0.0497 <= job["total"] <= parent["total"]
    assert job["total"] == pytest.approx(job["longest"])
    assert job["total"] + 0.0497 <= job["thread_sum"] <= 2 * job["total"]
    assert parent["flops"] == 20


def test_overlapping_children_leave_no_negative_self(nestprof, run):
    recording, table = run("overlap")
    assert table.calls == {"parallel": 1, "parallel/left": 1, "parallel/right": 1}
    assert table["parallel"]["self"] == 0
    assert "(overlap)" in nestprof("timers", recording, check=True).stdout


def test_openmp_workers_follow_the_parallel_region(run):
    _, table = run("openmp")
    assert table.calls == {"assemble": 2, "assemble/share": 6, "solve": 1, "solve/share": 3}
    assert table["solve", "share"]["total"] <= table["solve"]["total"]
    assert table["solve", "share"]["thread_sum"] >= 0.0597


def test_samples_of_openmp_workers_join_the_timer(nestprof, run):
    recording, _ = run("openmp_samples", env={"OMP_WAIT_POLICY": "passive"})
    under = nestprof.rows(recording, "--under", "^solve$")
    assert under["in_solve"]["total"] == sampled(measured(recording)["in_solve"])


def test_pool_workers_follow_the_open_timer(run):
    _, table = run("pool")
    assert table.calls == dict.fromkeys(
        ["start pool", "first", "first/task", "second", "second/task"], 1
    )


def test_work_that_outlasts_its_timer_moves_up(run):
    _, table = run("outlasting")
    assert table.calls == {"all": 1, "all/launch": 1, "all/background": 1}


def test_timer_left_open_ends_with_its_thread(run):
    _, table = run("open_at_thread_end")
    assert table.calls == {"join": 1, "join/forgotten": 1, "later": 1}
    assert 0.0199 <= table["join", "forgotten"]["total"] <= table["join"]["total"]
    assert table.blamed == ["forgotten"]


def test_longjmp_past_a_timer(run):
    recording, table = run("jump")
    assert table.calls == {"outer": 1, "outer/skipped": 1, "outer/later": 1}
    assert_clocked(recording, table["outer", "later"])
    assert 0.0099 <= table["outer", "skipped"]["total"] <= table["outer"]["total"] - 0.0497
    assert table.blamed == ["skipped"]


def test_timer_may_outlive_the_function_that_began_it(run):
    _, table = run("wrapper")
    assert (table.calls, table.blamed) == ({"wrapped": 1, "wrapped/inside": 1}, [])


def test_bad_arguments_are_ignored(run):
    _, table = run("bad_arguments")
    assert table.calls == {"outer": 1, "outer/inner": 1}
    assert table["outer"]["flops"] == 3
    for words in ("empty name", "handle", "finite"):
        assert sum(words in warning for warning in table.warnings) == 1


def test_calls_before_and_after_main(run):
    _, table = run("outside_main", env={"TIME_OUTSIDE_MAIN": 1})
    assert table.calls == {"constructor": 1, "atexit": 1, "destructor": 1}


@pytest.mark.parametrize("scenario", ["flat", "threads", "bad_arguments", "jump", "forked"])
def test_linked_program_records_nothing(program, tmp_path, scenario):
    assert execute([program, scenario], cwd=tmp_path).stderr == ""
    assert not list(tmp_path.iterdir())


def test_output_variable_needs_no_wrapper(nestprof, program, tmp_path):
    options = {"cwd": tmp_path, "env": {"NESTPROF_OUTPUT": "own.nprof"}}
    seconds = measured(execute([program, "joins"], **options))
    assert (tmp_path / "own.nprof.d").is_dir()
    assert Table(nestprof, "own.nprof").calls["main stage/solve"] == 1
    assert nestprof.rows("own.nprof")["in_solve"]["total"] == sampled(seconds["in_solve"])

    execute([program, "names", "again"], **options)
    assert Table(nestprof, "own.nprof").calls == {"again": 1}


def test_unwritable_output_does_no_harm(program, tmp_path):
    (tmp_path / "file").touch()
    execute([program, "flat"], env={"NESTPROF_OUTPUT": tmp_path / "file" / "own.nprof"})


@pytest.mark.parametrize("paused", [True, False])
def test_stop_pauses_sampling_alone(nestprof, run, paused):
    recording, table = run("paused", options=["--paused"] * paused)
    rows = nestprof.rows(recording)
    assert rows["in_solve"]["total"] == sampled(measured(recording)["in_solve"])
    assert "in_smooth" not in rows
    assert ("in_no_timer" not in rows) == paused
    assert_clocked(recording, table["all", "unsampled"])


def test_forked_child_continues_inside_open_timers(run):
    _, table = run("forked")
    assert table.calls == {"before": 1, "outer": 1, "outer/shared": 2, "outer/child": 1}
    assert table["outer"]["flops"] == 10
    assert not table.blamed


def test_killed_program_keeps_its_open_timer(run):
    recording, table = run("killed", check=False)
    assert recording.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL)
    assert table.calls == {"finished": 1, "running": 1}
    # It counts until the last sign of life, which is the last sample.
    assert 0.3 - 2 * EDGE <= table["running"]["total"] <= table.document["total"]


def test_depth_limit(nestprof, program):
    rows = nestprof.rows(nestprof.record(program, "too_deep"), "--metric", "time")
    assert rows["level"]["calls"] == 10000
    assert rows["[overflow]"]["self"] >= 0.0199
    assert rows["later"]["calls"] == 1


def test_path_limit(nestprof, program):
    rows = nestprof.rows(nestprof.record(program, "too_many"), "--metric", "time")
    assert rows["[overflow]"]["self"] > 0
    assert sum(row["calls"] for name, row in rows.items() if name[0] == "t") >= 1_000_000


def test_counter_limit(run):
    _, table = run("many_counters")
    assert table["outer"]["counters"] == {f"c{i}": i + 1 for i in range(256)}
    assert any("256" in warning for warning in table.warnings)


def test_report_names_timers_that_are_too_short(nestprof, run):
    recording, _ = run("too_short")
    report = " ".join(nestprof("report", recording, check=True).stdout.split())
    verdicts = [sentence for sentence in report.split(". ") if "Too short" in sentence]
    assert any("tiny" in sentence for sentence in verdicts), report
    assert not any("long enough" in sentence for sentence in verdicts)


def test_any_bytes_are_a_name(nestprof, run):
    texts = [
        'a,"b"\\',
        "line\nbreak\t",
        "%s%n",
        "\x1b[31m",
        "größe",
        "f(int)",
        "_Z1fv",
        "x" * 70000,
    ]
    broken = [os.fsdecode(name) for name in (b"\xff", b"\xfe", bytes(range(1, 256)))]
    recording, table = run("names", *texts, *broken)
    rows = [row for _, row in table.listed if row["kind"] == "timer"]
    assert [row["calls"] for row in rows] == [1] * len(texts + broken)
    assert set(texts) <= {row["name"] for row in rows}

    view = ("timers", recording, "--threshold", 0)
    assert "\x1b[31m" not in nestprof(*view, check=True).stdout
    cells = csv.DictReader(io.StringIO(nestprof(*view, "--format", "csv", check=True).stdout))
    assert {'a,"b"\\', "line\\x0abreak\\x09", "%s%n"} <= {row["name"] for row in cells}
