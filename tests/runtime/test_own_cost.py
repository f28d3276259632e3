"""What the runtime costs is shown as its own, and the report states it within a factor of two."""

import re

import pytest

from timers import LINK

UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1}
TIMER_WORK = ["new_names", "new_paths", "long_names", "counters"]


@pytest.fixture(scope="module")
def program(build_program):
    return build_program("own_cost.c", LINK)


def stated_overhead(nestprof, recording):
    report = " ".join(nestprof("report", recording, check=True).stdout.split())
    number, unit = re.search(r"overhead is about ([\d.]+) (\w+)", report).groups()
    return float(number) * UNITS[unit]


def own_time(rows):
    return rows.get("[nestprof]", {"self": 0})["self"]


@pytest.mark.parametrize("scenario", TIMER_WORK)
def test_work_for_timers_is_ours_and_is_stated(nestprof, program, scenario):
    recording = nestprof.record(program, scenario)
    rows, spent = nestprof.rows(recording), float(recording.stdout)
    assert own_time(rows) > 0.6 * spent
    assert not [name for name in rows if re.search("syscall|strcmp|strlen|vdso", name)]
    assert spent / 2 < stated_overhead(nestprof, recording) < 2 * spent


@pytest.mark.parametrize("scenario", ["new_names", "new_paths"])
def test_new_timers_are_stated_without_samples(nestprof, program, scenario):
    recording = nestprof.record(program, scenario, options=["--no-sample"])
    spent = float(recording.stdout)
    assert spent / 2 < stated_overhead(nestprof, recording) < 2 * spent


def test_snapshots_are_ours(nestprof, program):
    often = {"NESTPROF_BACKING": "snapshot", "NESTPROF_SNAPSHOT_MS": 20}
    rows = nestprof.rows(nestprof.record(program, "snapshots", env=often))
    total = sum(row["self"] for row in rows.values())
    assert rows["snapshots"]["self"] < 0.32
    assert own_time(rows) > (total - 0.3) / 2


def test_setting_threads_up_is_ours(nestprof, program):
    rows = nestprof.rows(nestprof.record(program, "threads"))
    assert own_time(rows) > 0.01
    assert "syscall" not in rows


@pytest.mark.parametrize(("scenario", "function"), [("bare_calls", "syscall"), ("polls", "ppoll")])
def test_calls_that_we_pass_on_stay_the_programs(nestprof, program, scenario, function):
    recording = nestprof.record(program, scenario)
    rows = nestprof.rows(recording)
    spent = sum(row["self"] for name, row in rows.items() if name.endswith(function))
    assert spent > 0.6 * float(recording.stdout)
