"""Checks on a job of programs/launched_rank.c."""

import re


def names_in(nestprof):
    return sorted(path.name for path in nestprof.directory.iterdir())


def pids_by_rank(stdout):
    found = re.findall(r"^(\d+) (\d+)$", stdout, re.MULTILINE)
    return {int(rank): int(pid) for rank, pid in found}


def assert_ranks(nestprof, profile, pids):
    """The profile holds each of these processes once, with samples, and no other."""

    def mark(*options):
        rows = nestprof.json("timers", profile, "--threshold", 0, "--stat", "sum", *options)["rows"]
        return next((row["calls"], row["flops"]) for row in rows if row["name"] == "mark")

    assert mark() == (len(pids), sum(pids.values()))
    for rank, pid in pids.items():
        assert mark("--rank", rank) == (1, pid)
        assert "rank_work" in nestprof.rows(profile, "--rank", rank)
