"""The recorded time axis, as --from and --until show it. tests/unit/runtime/test_bins.c has the
bins themselves, and kills at any moment."""

import time

import pytest

import offered
from timers import LINK

WAYS = {
    "plain": {},
    "snapshot": {"env": {"NESTPROF_BACKING": "snapshot"}},
    "wall": {"options": ("--clock", "wall")},
    "fork": {},
    "exec": {},
    "kill": {"check": False},
}


class Run:
    def __init__(self, nestprof, program, way):
        self.nestprof = nestprof
        self.profile = nestprof.record(program, time.monotonic(), way, **WAYS[way])
        lines = map(str.split, self.profile.stdout.splitlines())
        stretches = {name: (float(start), float(end)) for name, start, end in lines}
        widest_bin = max(0.02, nestprof.json("info", self.profile)["wall"] / 120)
        self.stretches = {
            name: (start + widest_bin, end - widest_bin) for name, (start, end) in stretches.items()
        }

    def during(self, name):
        start, end = self.stretches[name]
        return "--from", f"{start}s", "--until", f"{end}s"

    def wall_by_function(self, name):
        rows = self.nestprof.rows(self.profile, "--metric", "wall", *self.during(name))
        return {name: row["total"] for name, row in rows.items()}


@pytest.fixture(scope="module")
def runs(module_nestprof, build_program):
    made = {}

    def run(way):
        if way not in made:
            made[way] = Run(module_nestprof, build_program("stretches.c", LINK), way)
        return made[way]

    return run


@pytest.mark.parametrize("way", WAYS)
def test_each_stretch_shows_its_own_function(runs, way):
    run = runs(way)
    for name in ("early", "asleep", "late"):
        seconds = run.wall_by_function(name)
        others = sum(seconds.get(other, 0) for other in run.stretches if other != name)
        assert seconds[name] > 2 * others, name


@pytest.mark.parametrize("way", ["plain", "wall"])
def test_a_pause_holds_no_time(runs, way):
    run = runs(way)
    start, end = run.stretches["paused"]
    top = run.nestprof.json("top", run.profile, "--metric", "wall", *run.during("paused"))
    assert top["total"] < 0.05 * (end - start)


def test_the_budget_of_a_stretch_fills_it(runs):
    run = runs("plain")
    start, end = run.stretches["asleep"]
    info = run.nestprof.json("report", run.profile, *run.during("asleep"))
    assert info["wall"] == pytest.approx(end - start, abs=1e-4)
    assert info["cpu"] < 0.2 * (end - start)
    top = run.nestprof.json("top", run.profile, "--metric", "wall", *run.during("asleep"))
    assert top["total"] == pytest.approx(end - start, rel=0.02)


def test_the_timeline_of_a_stretch_covers_that_alone(runs):
    run = runs("plain")
    bins = run.nestprof.json("timeline", run.profile, *run.during("late"))["bins"]
    assert (bins[0]["start"], bins[-1]["end"]) == pytest.approx(run.stretches["late"], abs=1e-4)


def test_two_stretches_add_up_to_the_run(runs):
    run = runs("plain")
    whole = run.nestprof.rows(run.profile)
    halves = [run.nestprof.rows(run.profile, edge, "37%") for edge in ("--until", "--from")]
    for name in ("early", "late"):
        parts = sum(half[name]["total"] for half in halves if name in half)
        assert parts == pytest.approx(whole[name]["total"], rel=0.1)


def test_time_counts_from_the_end_of_a_delay(nestprof, build_program):
    program = build_program("stretches.c", LINK)
    profile = nestprof.record(program, time.monotonic(), options=("--delay", "100ms"))
    whole, cut = (nestprof.json("report", profile, *more) for more in ((), ("--from", "0")))
    assert 0.5 * whole["wall"] < cut["wall"] <= whole["wall"] + 0.01
    assert "late" not in nestprof.rows(profile, "--until", "10%")


@pytest.mark.parametrize(
    "view",
    [
        "report",
        "top",
        "tree",
        "callers {} late",
        "lines {} late",
        "ranks",
        "waits",
        "diff {} {}",
        "flame -o f.svg",
        "graph -o g.dot",
        "convert --to folded",
    ],
)
def test_views_say_how_exact_a_stretch_is(runs, view):
    run = runs("plain")
    words = (view if "{}" in view else view + " {}").split()
    words = [run.profile if word == "{}" else word for word in words]
    done = run.nestprof(*words, *run.during("late"), check=True)
    said = " ".join((done.stdout + done.stderr).split())
    assert "estimates from the timeline: a share may be off by up to" in said


def test_the_report_names_the_stretch_and_passes_it_on(runs):
    run = runs("plain")
    text = run.nestprof("report", run.profile, "--from", "10%", check=True).stdout
    assert "Selection: from 10%" in text
    assert "--from 10%" in text.partition("Next:")[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("top --from soon", "--from takes a time such as 90s or 2min"),
        ("top --until 101%", "--until takes a time"),
        ("top --until nan%", "--until takes a time"),
        ("top --from 2h", "--from 2h is not before the end of the run"),
        ("top --from 60% --until 50%", "must come after --from"),
        ("top --from 1ms --watch", "--watch shows the latest interval"),
        ("timers --from 1ms", "`timers` shows figures that have no time axis"),
        ("memory --until 1s", "`memory` shows figures that have no time axis"),
        ("convert --to nprof -o cut.nprof --from 1ms", "--from does not apply"),
    ],
)
def test_what_cannot_be_cut_is_refused(runs, words, message):
    run = runs("plain")
    done = run.nestprof(*words.split(), run.profile)
    assert done.returncode != 0
    assert message in done.stderr


def test_a_metric_without_a_time_axis_is_refused(runs):
    run = runs("plain")
    done = run.nestprof("top", run.profile, "--metric", "time", "--from", "10%")
    assert done.returncode != 0
    assert "the metric 'time' has no time axis" in done.stderr


def test_a_profile_without_a_time_axis_is_refused(nestprof):
    done = nestprof("top", offered.FIXTURES / "flame.nprof", "--from", "10%")
    assert done.returncode != 0
    assert "need a time axis, and this profile has none" in done.stderr
