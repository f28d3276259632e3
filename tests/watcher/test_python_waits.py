"""Blocked threads have their Python frames and lines."""

import json
from pathlib import Path

PROGRAM = Path(__file__).parent / "programs" / "waiting.py"
WALL = ("--metric", "wall", "--thread", "0-1")


def test_each_wait_is_on_its_own_line(nestprof, each_python):
    run = nestprof.record(each_python, PROGRAM)
    rows = nestprof.json("lines", run, "^(alternate|as_key)$", *WALL)["rows"]
    seen = {str(row["line"]): row["total"] for row in rows}
    for line, seconds in json.loads(run.stdout).items():
        # A look that a busy machine has delayed gives all of the delay to one line.
        assert seen[line] > seconds / 5, seen

    folded = nestprof("convert", run, "--to", "folded", *WALL, check=True).stdout
    stacks = [line.rpartition(" ")[0].split(";") for line in folded.splitlines()]
    through_sorted = [stack for stack in stacks if "as_key" in stack]
    assert through_sorted
    for stack in through_sorted:
        assert stack[0].endswith("_bootstrap"), stack
        assert stack.index("only_sleeps") < stack.index("as_key"), stack
