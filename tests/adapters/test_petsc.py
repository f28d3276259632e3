"""Unmodified PETSc programs, against known answers and PETSc's own log of the same run."""

import csv
import re
import sys
from collections import Counter
from xml.etree import ElementTree

import pytest

from support import BUILD, ROOT, execute, require
from timers import Table

SHIM = BUILD / "lib" / "libnestprof-petsc.so"


@pytest.fixture(scope="module")
def build(build_program):
    flags = execute(["pkg-config", "--cflags", "--libs", require("petsc")]).stdout.split()

    def with_petsc(source, compiler="mpicc", **options):
        return build_program(source, [*flags, "-lm"], compiler, **options)

    return with_petsc


@pytest.fixture(scope="module")
def heat(build):
    return build("petsc_heat.c")


@pytest.fixture(scope="module")
def scenarios(build):
    return build("petsc_scenarios.c")


def calls_and_flops(table):
    assert table.blamed == []
    return {
        path: (calls, table[tuple(path.split("/"))]["flops"]) for path, calls in table.calls.items()
    }


def by_stage_and_event(table, field):
    sums = Counter()
    for path, row in table.listed:
        if row["kind"] == "timer":
            stage = path[0] if table[path[0]]["kind"] == "stage" else "Main Stage"
            sums[stage, row["name"]] += row[field] or 0
    return sums


def read_csv_log(path):
    """PETSc's rows for the events that ran, by stage and event."""
    return {
        (row["Stage Name"], row["Event Name"].rstrip()): row
        for row in csv.DictReader(path.read_text().splitlines())
        if row["Event Name"] != "summary" and int(row["Count"])
    }


def test_calls_flops_and_times_are_those_of_petscs_log(nestprof, heat, tmp_path):
    table = Table(nestprof, nestprof.record(heat, "-log_view", ":log.csv:ascii_csv"))
    log = read_csv_log(tmp_path / "log.csv")
    calls, flops, times = (by_stage_and_event(table, key) for key in ("calls", "flops", "total"))
    assert table.blamed == []
    assert calls == {key: int(row["Count"]) for key, row in log.items()}
    assert calls["Time loop", "KSPSolve"] == 6
    for key, row in log.items():
        assert flops[key] == pytest.approx(float(row["FLOP"]), rel=1e-5), key  # six digits
    # The two clocks are read one after the other, and a busy machine may run something in between.
    solve = "Time loop", "KSPSolve"
    assert times[solve] == pytest.approx(float(log[solve]["Time"]), rel=0.02, abs=0.02)


def test_code_outside_events_is_sampled_and_output_is_unchanged(nestprof, heat):
    command = [heat, "-modes", 120]  # enough work in source_term that no run misses it
    recording, plain = nestprof.record(*command), execute(command)
    assert (recording.stdout, recording.stderr) == (plain.stdout, plain.stderr)
    table = Table(nestprof, recording, "--functions")
    assert table["Time loop"]["kind"] == "stage"
    assert table["Time loop", "KSPSolve"]["calls"] == 6
    # Which of source_term and libm's pieces make the short list is chance.
    assert any(path[:-1] == ("Time loop",) and row["cpu"] for path, row in table.listed)
    assert nestprof.rows(recording, "--under", "^Time loop$")["source_term"]["total"] > 0


def text_counts(text):
    events = re.findall(r"^(\w+) +(\d+) 1\.0 ", text, re.MULTILINE)
    return events + re.findall(r"^ *([A-Za-z ]+?) +(\d+) +(\d+)\b", text, re.MULTILINE)


def xml_counts(text):
    events = ElementTree.fromstring(text).iter("event")
    return sorted((event.findtext("name"), event.findtext("ncalls/value", "")) for event in events)


@pytest.mark.parametrize(("kind", "counts"), [("", text_counts), (":ascii_xml", xml_counts)])
def test_log_view_keeps_its_counts(nestprof, heat, tmp_path, kind, counts):
    command = (heat, "-n", 8, "-log_threshold", 0, "-options_left", 0, "-log_view")
    execute([*command, f":plain{kind}"], cwd=tmp_path)
    table = Table(nestprof, nestprof.record(*command, f":profiled{kind}"))
    plain, profiled = (
        # PETSc leaves these two out of the nested log when they are short.
        [row for row in counts((tmp_path / name).read_text()) if row[0] not in ("self", "other")]
        for name in ("plain", "profiled")
    )
    assert len(plain) > 15
    assert profiled == plain
    assert table["Time loop", "KSPSolve"]["calls"] == 6
    assert table.blamed == []


NESTED = {"stage": (1, 30), "stage/a": (1, 28), "stage/a/b": (1, 8)}
EXPECTED = {
    "nested": NESTED,
    "crossed": {"a": (1, 3), "a/b": (1, 2), "b": (0, 4)},
    "across_stage": {
        "a": (1, 1),
        "a/stage": (1, 1),
        "stage": (0, 2),
        "stage/b": (1, 2),
        "b": (0, 4),
    },
    "recursive": {"a": (1, 7), "a/b": (1, 4), "a/b/a": (1, 4)},
    "deactivated": {"a": (1, 2), "b": (1, 8)},
    "stray_end": {"a": (1, 1)},
    "exits": {"a": (1, 3), "a/b": (1, 1)},
    "twice": {"a": (1, 4), "b": (1, 8)},
}


@pytest.mark.parametrize("name", EXPECTED)
def test_awkward_uses_of_the_log(nestprof, scenarios, name):
    table = Table(nestprof, nestprof.record(scenarios, name))
    assert calls_and_flops(table) == EXPECTED[name]


def test_petsc_counts_only_the_outermost_call_of_a_recursion(nestprof, scenarios, tmp_path):
    recording = nestprof.record(
        scenarios, "recursive", env={"PETSC_OPTIONS": "-log_view :log.csv:ascii_csv"}
    )
    row = read_csv_log(tmp_path / "log.csv")["Main Stage", "a"]
    outermost = calls_and_flops(Table(nestprof, recording))["a"]
    assert outermost == (int(row["Count"]), float(row["FLOP"])) == (1, 7)


def test_flops_outside_events_are_in_the_total(nestprof, scenarios):
    recording = nestprof.record(scenarios, "nested")
    assert nestprof.json("top", recording, "--metric", "flops")["total"] == 63


def test_the_program_can_start_petscs_log_later(nestprof, scenarios):
    recording = nestprof.record(scenarios, "late_log")
    assert recording.stdout == "active 0, calls 1\n"
    assert calls_and_flops(Table(nestprof, recording)) == {"a": (2, 3)}


def test_objects_are_counted(nestprof, scenarios):
    assert Table(nestprof, nestprof.record(scenarios, "objects"))["a"]["counters"] == {"objects": 3}


def test_fortran(nestprof, build):
    table = Table(nestprof, nestprof.record(build("petsc_events.F90", "mpif90")))
    found = calls_and_flops(table)
    assert found["Time loop"] == (1, 3000)
    assert found["Time loop/Step"] == found["Time loop/Step/VecScale"] == (3, 3000)


def test_petsc_loaded_by_dlopen(nestprof, build, build_program):
    plugin = build("petsc_scenarios.c", shared=True)
    recording = nestprof.record(build_program("petsc_loader.c", "-ldl"), plugin, "nested")
    assert calls_and_flops(Table(nestprof, recording)) == NESTED


def test_no_petsc_option(nestprof, heat):
    recording = nestprof.record(heat, "-steps", 1, options=["--no-petsc"])
    assert {row["kind"] for row in nestprof.json("timers", recording)["rows"]} <= {"mpi", "other"}


def test_the_shim_needs_only_libc_and_the_runtime():
    script, exports = ROOT / "scripts/check_runtime.py", ROOT / "src/adapters/exports.map"
    report = execute([sys.executable, script, SHIM, exports], check=False).stderr
    assert [line for line in report.splitlines() if "needs libnestprof.so" not in line] == []
