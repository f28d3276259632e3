"""Programs that restrict themselves, change the processor's rules, or pass bad pointers."""

import re

import pytest

from harm import BACKINGS
from support import ROOT
from timers import LINK, Table

FORBIDDING = ["no_counter", "strict", "allow_list", "all_threads", "then_exec", "by_argument"]


@pytest.fixture(scope="module")
def program(build_program):
    return build_program("harm_restrictions.c", LINK)


@BACKINGS
@pytest.mark.parametrize("scenario", FORBIDDING)
def test_recording_stops_where_it_is_forbidden(nestprof, program, scenario, backing):
    recording = nestprof.record(program, scenario, env={"NESTPROF_BACKING": backing})
    assert recording.stdout == "survived\n"
    table = Table(nestprof, recording)
    assert any("stopped where a process forbade" in warning for warning in table.warnings)
    assert table["open"]["total"] >= 0.05
    assert not table.blamed
    assert nestprof.json("info", recording)["complete"] is False


@pytest.mark.parametrize(
    "scenario", [*FORBIDDING, "stack_with_key", "alignment_check", "bad_pointers"]
)
def test_the_program_is_unharmed(unharmed, program, scenario):
    unharmed(program, scenario)


@pytest.mark.parametrize("scenario", ["harmless_filter", "frames_with_key"])
def test_sampling_goes_on(unharmed, program, scenario):
    recording = unharmed(program, scenario, rate=2000)
    assert unharmed.nestprof.rows(recording)["after"]["total"] == pytest.approx(0.2, rel=0.3)
    assert unharmed.nestprof.json("info", recording)["complete"] is True


def test_filters_are_checked_for_every_call_that_the_runtime_makes():
    runtime = ROOT / "src" / "runtime"
    made = {
        name
        for source in (*runtime.rglob("*.[ch]"), *runtime.with_name("preflight").glob("*.c"))
        for name in re.findall(r"\bsyscall\(\s*SYS_(\w+)", source.read_text())
    }
    checked = set(re.findall(r"SYS_(\w+)", (runtime / "core/seccomp_filter.c").read_text()))
    for_the_program, in_our_threads = {"execveat"}, {"close_range", "unshare"}
    assert "timer_create" in made
    assert made - checked - for_the_program - in_our_threads == set()
