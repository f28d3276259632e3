"""Who waits for whom, against the clocks that the ranks themselves put around their calls."""

from collections import Counter
from pathlib import Path

import pytest

from mpi_jobs import LAUNCHERS

SOURCE = (Path(__file__).parent / "programs" / "late_peers.c").read_text().splitlines()
YIELD = {"OMPI_MCA_mpi_yield_when_idle": "1"}


@pytest.fixture
def run(nestprof, build_program, require):
    def record(mode, ranks=2, mpi="openmpi"):
        require(LAUNCHERS[mpi][0])
        program = build_program("late_peers.c", compiler=f"mpicc.{mpi}")
        profile = nestprof.record(*LAUNCHERS[mpi], "-n", ranks, program, mode, env=YIELD)
        return nestprof.json("messages", profile, "-n", 0), profile

    return record


def calls_of(nestprof, rank):
    lines = (nestprof.directory / f"waits.{rank}").read_text().splitlines()
    return [(int(line), float(seconds)) for line, seconds in map(str.split, lines)]


def own_waits_in_collectives(nestprof):
    waits = Counter()
    for calls in zip(calls_of(nestprof, 0), calls_of(nestprof, 1), strict=True):
        lengths = [seconds for _, seconds in calls]
        last = lengths.index(min(lengths))
        waits[1 - last, last] += max(lengths) - min(lengths)
    return waits


def assert_collectives_agree(nestprof, shown, name, call):
    own = own_waits_in_collectives(nestprof)
    rows = [row for row in shown["waits"] if row["call"] == call]
    assert {(row["name"], row["line"]) for row in rows} == {(name, calls_of(nestprof, 0)[0][0])}
    found = Counter({(row["rank"], row["for_rank"]): row["seconds"] for row in rows})
    for pair in own | found:
        assert found[pair] == pytest.approx(own[pair], abs=0.15 * own.total())
    mpi = shown["mpi"]
    assert mpi["waiting"] == pytest.approx(own.total() / 2, rel=0.15)
    assert mpi["waiting"] + mpi["moving"] + mpi["unsplit"] == pytest.approx(mpi["seconds"])


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_ranks_that_change_turns_at_every_step(nestprof, run, mpi):
    shown, _ = run("turns", mpi=mpi)
    assert_collectives_agree(nestprof, shown, "take_turns", "MPI_Allreduce")
    assert shown["waits"][0]["doing"] == "regrid"


def test_the_bins_of_a_short_job_agree_with_its_totals(nestprof, run):
    _, profile = run("turns")
    report, bins = nestprof.json("report", profile), nestprof.json("timeline", profile)["bins"]
    cut = nestprof.json("report", profile, "--from", 0)["budget"]
    for part in ("mpi", "other"):
        total = pytest.approx(report["budget"][part], abs=0.15 * report["wall"])
        assert sum(one["budget"][part] for one in bins) == total
        assert cut[part] == total


def test_rare_stalls_among_more_calls_than_are_kept(nestprof, run):
    shown, _ = run("stalls")
    assert_collectives_agree(nestprof, shown, "stall", "MPI_Barrier")


def test_a_chain_is_followed_to_its_start(nestprof, run):
    shown, profile = run("chain", ranks=3)
    rows = {row["rank"]: row for row in shown["waits"] if row["call"] == "MPI_Recv"}
    for rank in (1, 2):
        calls = calls_of(nestprof, rank)[::2]
        row = rows[rank]
        assert (row["name"], row["line"], row["for_rank"]) == ("pass_on", calls[0][0], rank - 1)
        assert row["file"].endswith("late_peers.c")
        assert row["seconds"] == pytest.approx(sum(seconds for _, seconds in calls), rel=0.15)
        assert (row["origin"], row["doing"]) == (0, "pack_halo")
    text = nestprof("messages", profile, "-n", 0, check=True, env={"COLUMNS": 200}).stdout
    assert "a wait for rank 0: pack_halo" in text
    chosen = nestprof.json("messages", profile, "--rank", 2)["waits"]
    assert {row["rank"] for row in chosen} == {2}
    assert rows[2] in chosen


@pytest.mark.parametrize("mpi", LAUNCHERS)
def test_requests_name_their_peer_unless_it_is_hidden(nestprof, run, mpi):
    shown, _ = run("requests", mpi=mpi)
    # A rank that is itself held up may find its message there.
    waited = {line for line, seconds in calls_of(nestprof, 0) if seconds > 0.05}
    assert waited
    found = {(row["line"], row["for_rank"]) for row in shown["waits"] if row["line"] in waited}
    assert found == {(line, 1 if "named" in SOURCE[line - 1] else None) for line in waited}


def test_calls_that_are_numbered_differently_are_not_compared(run):
    shown, _ = run("paused")
    assert shown["waits"] == []
    assert shown["mpi"]["unsplit"] == pytest.approx(shown["mpi"]["seconds"])
