"""Changes during recorded runs. unit/analysis/test_phases.c has the detector's finer points."""

import json
from functools import cache
from itertools import pairwise

import pytest


@pytest.fixture(scope="module")
def runs(module_nestprof, build_program):
    program = build_program("changing.c")
    return cache(lambda mode: module_nestprof.record(program, mode))


def slowdowns(nestprof, recording):
    found = nestprof.json("report", recording)["diagnoses"]
    return [each for each in found if each["kind"] == "slowdown"]


def test_a_steady_program_has_no_change(nestprof, runs):
    assert nestprof.json("timeline", runs("steady"))["changes"] == []
    assert slowdowns(nestprof, runs("steady")) == []


def test_a_slowdown_is_named_and_priced(nestprof, runs):
    later = float(runs("slowing").stdout)
    timeline = nestprof.json("timeline", runs("slowing"))
    (change,) = timeline["changes"]
    assert (change["kind"], change["name"], change["rank"]) == ("sudden", "search", None)
    assert change["before"] == pytest.approx(1 / 4, abs=0.15)
    assert change["after"] == pytest.approx(8 / 11, abs=0.15)
    assert change["until"] - change["time"] == pytest.approx(later, rel=0.2)
    (found,) = slowdowns(nestprof, runs("slowing"))
    assert found["name"] == "search"
    assert found["text"].startswith(change["text"])
    assert found["seconds"] == pytest.approx(later * 7 / 11, rel=0.3)


def test_successive_phases_are_no_slowdown(nestprof, runs):
    timeline = nestprof.json("timeline", runs("phases"))
    assert [phase["name"] for phase in timeline["phases"]][-2:] == ["force", "search"]
    assert [(each["kind"], each["seconds"]) for each in timeline["changes"]] == [("phase", None)]
    assert slowdowns(nestprof, runs("phases")) == []


def test_perfetto_gets_the_timeline(nestprof, runs):
    converted = nestprof("convert", runs("phases"), "--to", "perfetto", check=True)
    assert "not a trace" in converted.stderr
    events = json.loads(converted.stdout)["traceEvents"]
    (rank,) = {e["pid"] for e in events if e["ph"] == "M" and e["args"]["name"] == "rank 0"}
    slices = [e for e in events if e["ph"] == "X" and e["pid"] == rank]
    assert {"force", "search"} <= {each["name"] for each in slices}
    assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in pairwise(slices))

    counts = [e for e in events if e["ph"] == "C" and e["name"] == "budget: compute"]
    area = sum(a["args"]["%"] * (b["ts"] - a["ts"]) for a, b in pairwise(counts))
    bins = nestprof.json("timeline", runs("phases"))["bins"]
    assert area / 1e8 == pytest.approx(sum(each["budget"]["compute"] for each in bins), rel=0.02)


def test_perfetto_needs_a_timeline(nestprof, tmp_path):
    (tmp_path / "a.folded").write_text("main;solve 3\nmain 1\n")
    refused = nestprof("convert", "a.folded", "--to", "perfetto", "-o", "a.json")
    assert refused.returncode and "has no timeline" in refused.stderr
    assert not (tmp_path / "a.json").exists()
