"""What release 1.1.0 recorded keeps its answers. tests/harness/record_fixtures.py made it.

A run directory takes its names from the binaries, which are not kept, so only files have those.
"""

import json
import tarfile

import pytest
from pytest import approx

from support import ROOT
from timers import Table

STORED = ROOT / "tests" / "fixtures" / "1.1.0"
HYBRID = STORED / "hybrid.nprof"
MESH = 64 << 20  # bytes
SAMPLED = 0.05  # seconds by which samples may differ from a program's own clock
WATCHED = 0.2  # and a wait: two of the watcher's looks


@pytest.fixture(scope="module", params=["file", "run directory"])
def stored(request, tmp_path_factory):
    """stored(name) is the profile in one of its two forms."""
    if request.param == "file":
        return lambda name: STORED / f"{name}.nprof"
    folder = tmp_path_factory.mktemp("stored")
    for path in STORED.glob("*.tar.gz"):
        with tarfile.open(path) as archive:
            archive.extractall(folder)
    return lambda name: folder / f"{name}.nprof.d"


def measured(name):
    """What each rank printed of itself."""
    lines = map(json.loads, (STORED / f"{name}.out").read_text().splitlines())
    return sorted(lines, key=lambda line: line.get("rank"))


def test_the_run_and_the_jobs_memory(nestprof, stored):
    info = nestprof.json("info", stored("hybrid"))
    assert (info["facts"]["version"], info["ranks"], info["complete"]) == ("1.1.0", 2, True)
    assert (info["samples"], info["wall"], info["cpu"]) == approx((843, 3.05681566, 3.74575825))
    (host,) = info["host_memory"]
    assert (host["host"], host["ranks"], host["peak"]) == ("node1", 2, 165961728)
    assert 2 * MESH < info["job_peak_memory"] < 3 * MESH


def test_waits(nestprof, stored):
    waits = nestprof.json("waits", stored("hybrid"), "--rank", 1)
    assert sum(waits["budget"].values()) == approx(waits["wall"])
    asleep = ["--metric", "wall", "--rank", 1, "--thread", 0, "--under", r"^\[sleep\]"]
    seconds = nestprof.json("top", stored("hybrid"), *asleep)["total"]
    assert seconds == approx(0.78988277)


def test_threads(nestprof, stored):
    threads = nestprof.json("threads", stored("hybrid"))
    assert threads["threads"] == 2
    # Telling a region from serial work takes names.
    assert threads["serial_time"] == approx(0.684095423, abs=SAMPLED)


def test_files(nestprof, stored):
    row = nestprof.json("io", stored("hybrid"), "--rank", 1)["rows"][0]
    assert (row["path"], row["operation"]) == ("/tmp/hybrid-job/restart.1", "write")
    assert (row["request_size"], row["seconds"]) == approx((1 << 20, 0.318880033))
    assert row["seconds"] == approx(measured("hybrid")[1]["checkpoint"], abs=WATCHED)


def test_the_heap(nestprof, stored):
    row = nestprof.json("memory", stored("hybrid"))["rows"][0]
    assert (row["peak"], row["at_end"], row["fate"]) == (MESH, MESH, "held")


def test_the_timeline(nestprof, stored):
    bins = nestprof.json("timeline", stored("hybrid"), "--rank", 1)["bins"]
    writing = max(bins, key=lambda each: each["budget"]["io"])
    assert (len(bins), writing["start"]) == approx((183, 2.290231))
    assert 0.5 <= bins[-1]["end"] - writing["start"] < 2  # the rest follows it


def test_messages_and_lateness(nestprof, stored):
    shown = nestprof.json("messages", stored("hybrid"))
    pairs = [(pair["from"], pair["to"], pair["messages"], pair["bytes"]) for pair in shown["pairs"]]
    assert pairs == [(0, 1, 10, 10240), (1, 0, 10, 10240)]
    wait = shown["waits"][0]
    assert (wait["rank"], wait["for_rank"]) == (0, 1)
    assert wait["seconds"] == approx(measured("hybrid")[0]["exchange"], rel=0.01)
    assert nestprof.json("ranks", stored("hybrid"))["late_rank"] == 1


def test_events(nestprof, stored):
    top = nestprof.json("top", stored("hybrid"), "--metric", "page-faults", "--rank", 0)
    assert top["total"] == 18055
    assert top["total"] > MESH / 4096


def test_annotations(nestprof, stored):
    table = Table(nestprof, stored("hybrid"))
    assert table["step"]["calls"] == table["step", "MPI_Sendrecv"]["calls"] == 10


def test_python(nestprof, stored):
    rows = nestprof.rows(stored("script"))
    for name, seconds in measured("script")[0].items():
        assert rows[name]["total"] == approx(seconds, abs=SAMPLED)
        assert rows[name]["module"] == "two_shares.py"


def test_the_last_stacks_of_a_killed_job(nestprof, stored):
    assert not nestprof.json("info", stored("killed"))["complete"]
    groups = nestprof.json("stacks", stored("killed"))["groups"]
    doing = {(*each["ranks"], each["call"]) for each in groups if not each["helper"]}
    assert doing == {(0, "MPI_Allreduce"), (1, None)}


def test_a_file_keeps_the_names_of_what_is_to_blame(nestprof):
    assert nestprof.json("memory", HYBRID)["rows"][0]["name"] == "build_mesh"
    waits = nestprof.json("waits", HYBRID, "-n", 0)["rows"]
    assert next(row["name"] for row in waits if row["activity"] == "sleep") == "rest"
    assert nestprof.json("io", HYBRID)["rows"][0]["name"] == "checkpoint"
    assert nestprof.json("messages", HYBRID)["waits"][0]["doing"] == "refine"
    assert nestprof.json("threads", HYBRID)["rows"][0]["name"] == "refine"
    assert (
        "rank 1 was in read_restart" in nestprof.json("stacks", STORED / "killed.nprof")["summary"]
    )


def test_a_file_keeps_what_the_program_measured(nestprof):
    rows, own = nestprof.rows(HYBRID, "--rank", 1), measured("hybrid")[1]
    for name in ("relax", "refine"):  # the first with both threads of its OpenMP region
        assert rows[name]["total"] == approx(own[name], abs=SAMPLED)
    for own in measured("hybrid"):
        rows = nestprof.rows(HYBRID, "--metric", "wall", "--rank", own["rank"], "--thread", 0)
        assert rows["rest"]["total"] == approx(own["rest"], abs=WATCHED / 2)


def test_a_file_keeps_its_instruction_mix(nestprof):
    kernel = nestprof.rows(HYBRID)["packed_kernel"]
    assert (kernel["vector"], kernel["vector_bits"]) == (1, 128)


def test_summaries_agree_with_the_ranks_that_they_are_of(nestprof):
    """Those are 200 copies of one."""
    many = STORED / "summarised.nprof"
    assert b"SUMM" in many.read_bytes()
    one = nestprof.rows(STORED / "script.nprof")["heavy"]["total"]
    row = nestprof.json("top", many)["rows"][0]
    assert (row["name"], row["min"], row["total"], row["max"]) == approx(("heavy", one, one, one))
    budgets = [nestprof.json("report", each)["budget"] for each in (many, STORED / "script.nprof")]
    assert budgets[0] == approx(budgets[1])
