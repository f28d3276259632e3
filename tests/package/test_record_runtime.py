"""The runtime's side of record(), in a process that loads it late and goes on afterwards."""

import json
import sys
from pathlib import Path

import pytest

from python_package import IMPORTABLE
from support import execute

PROGRAM = Path(__file__).parent / "programs" / "recorded_inside.py"


def measured(nestprof, *words):
    done = execute([sys.executable, PROGRAM, *words], env=IMPORTABLE, cwd=nestprof.directory)
    assert not done.stderr
    return json.loads(done.stdout)


def test_old_and_new_threads_are_sampled_for_the_block_alone(nestprof):
    used = measured(nestprof, "threads")
    info, rows = nestprof.json("info", "cell.nprof"), nestprof.rows("cell.nprof")
    assert info["complete"]
    assert used["poll"] == 1  # nothing ended its wait
    assert used["least"][0] <= info["wall"] <= used["most"][0]
    assert used["least"][1] <= info["cpu"] <= used["most"][1]
    for name in ("elder", "newcomer", "caller"):
        # A busy machine can keep a thread's last stretch from the kernel's ticks.
        assert used[name] / 3 < rows[f"threads.<locals>.{name}"]["total"] < used[name] + 0.1
    threads = nestprof.json("top", "cell.nprof", "--by", "thread")["rows"]
    assert sorted(row["self"] for row in threads)[-3:] == pytest.approx([0.3] * 3, abs=0.1)
    naps = nestprof.rows("cell.nprof", "--metric", "wall", "--under", r"\[sleep\]")
    assert naps["threads.<locals>.nap"]["total"] > 0.1


def test_signals_are_put_back(nestprof):
    seen = measured(nestprof, "signals")
    assert seen["after"] == seen["before"]
    assert seen["heard"] <= 1  # no tick; the kernel drops the program's if one is pending
    assert seen["kept"]


def test_a_thread_that_blocks_the_signal_is_left_alone(nestprof):
    assert measured(nestprof, "blocked") == [[], [23]]
    assert nestprof.json("info", "cell.nprof")["warnings"]


def test_recordings_neither_mix_nor_pile_up(nestprof, soaking):
    cells = 300 if soaking else 10
    new_mappings, arenas = measured(nestprof, "again", cells)
    assert arenas <= 2  # the last, and one that the restless thread may not have left yet
    assert new_mappings < 100
    for cell in (cells - 2, cells - 1):
        path = f"cell{cell}.nprof"
        timers = nestprof.rows(path, "--metric", "time")
        assert {name for name in timers if name.startswith("cell")} == {f"cell {cell}"}
        assert timers[f"cell {cell}"]["calls"] == 1
        assert {name for name in nestprof.rows(path) if "of_cell" in name} <= {f"of_cell_{cell}"}
        assert nestprof.json("info", path)["complete"]


def test_a_forked_child_is_left_out_and_may_record_itself(nestprof):
    assert measured(nestprof, "children") == {"status": 0, "stray": None}
    info = nestprof.json("info", "cell.nprof")
    assert info["complete"]
    assert any("record() does not follow" in warning for warning in info["warnings"])
    assert "in child" in nestprof.rows("child.nprof", "--metric", "time")
    assert not list(nestprof.directory.glob("*.d"))
