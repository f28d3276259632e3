"""A source that the reader has never heard of, recorded through the runtime's entry point."""

import os

import pytest

import support
from support import execute

RANKS = 70


def generate(directory, *first_storing_rank):
    generator = support.BUILD / "bench" / "generate_run"
    execute([generator, directory, RANKS, 40, *first_storing_rank])
    return directory


def rows(nestprof, profile, *options):
    top = nestprof.json("top", profile, "-n", 0, *options)
    return {row["name"]: row for row in top["rows"]}


# The first part of a team has no rank with the source, unless it begins at 0.
@pytest.mark.parametrize("first", [0, 67])
def test_its_metrics_show_in_top_across_ranks(nestprof, tmp_path, first):
    directory = generate(tmp_path / "run", first)
    nestprof("pack", directory, "-o", "p", check=True)
    storing = range(first, RANKS)
    for profile in (directory, "p"):
        top = nestprof.json("top", profile, "--metric", "stored")
        assert (top["unit"], top["samples"]) == ("bytes", 3 * len(storing))
        stored = rows(nestprof, profile, "--metric", "stored")
        assert set(stored) == {"refine_mesh", "output_check_patch"}
        row = stored["refine_mesh"]
        assert row["self"] == pytest.approx(sum(1024 * (rank + 1) for rank in storing) / RANKS)
        assert (row["max"], row["max_rank"]) == (1024 * RANKS, RANKS - 1)
        blocks = rows(nestprof, profile, "--metric", "blocks", "--rank", 68)
        assert [row["self"] for row in blocks.values()] == [3, 1]


@pytest.mark.parametrize("view", ["top", "tree", "timers", "ranks"])
def test_it_changes_nothing_of_the_time(nestprof, tmp_path, view):
    alone, beside = generate(tmp_path / "alone"), generate(tmp_path / "beside", 20)
    expected = nestprof(view, alone, check=True).stdout.replace(str(alone), str(beside))
    assert nestprof(view, beside, check=True).stdout == expected


def test_every_team_packs_the_same_file(nestprof, require, tmp_path):
    directory = generate(tmp_path / "run", 67)
    core = min(os.sched_getaffinity(0))
    pinned = {"preexec_fn": lambda: os.sched_setaffinity(0, {core})}
    nestprof("pack", directory, "-o", "alone", check=True, **pinned)
    nestprof("pack", directory, "-o", "cores", check=True)
    require(str(support.BUILD / "lib" / "nestprof" / "mpi-team.so"))
    pack = [support.BINARY, "pack", directory, "-o", tmp_path / "mpi"]
    # MPI keeps memory to the end, which is no leak of ours.
    leaky = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}
    execute([require("mpirun"), "--oversubscribe", "-n", 3, *pack], env=leaky)
    assert len({(tmp_path / name).read_bytes() for name in ("alone", "cores", "mpi")}) == 1
