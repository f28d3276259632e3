"""Recordings of tests/programs/hybrid.cc on a machine with several times more work than cores.

In `hybrid`, the checkpoint and the rest each last 3 s, and the watcher got five looks at each.
"""

import json
import tarfile

import pytest
from pytest import approx

from support import ROOT

STORED = ROOT / "tests" / "fixtures" / "busy"


@pytest.mark.parametrize("name", ["hybrid", "crowded"])
def test_work_after_the_last_wait_is_not_its_cause(nestprof, name):
    waits = nestprof.json("messages", STORED / f"{name}.nprof", "-n", 0)["waits"]
    assert (waits[0]["for_rank"], waits[0]["doing"]) == (1, "refine")
    assert not {"checkpoint", "rest"} & {wait["doing"] for wait in waits}


def test_one_sleep_does_not_share_the_wake_ups_of_many_writes(nestprof, tmp_path):
    with tarfile.open(STORED / "hybrid.nprof.d.tar.gz") as archive:
        archive.extractall(tmp_path)
    for own in map(json.loads, (STORED / "hybrid.out").read_text().splitlines()):
        chosen = [tmp_path / "hybrid.nprof.d", "--metric", "wall", "--rank", own["rank"]]
        for name, state in (("rest", r"^\[sleep\]"), ("checkpoint", r"/restart\.")):
            seconds = nestprof.json("top", *chosen, "--thread", 0, "--under", state)["total"]
            assert seconds == approx(own[name], rel=0.15)
