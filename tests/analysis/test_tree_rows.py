"""Which rows `tree` and `timers` give: in CSV, and with --match."""

import csv
import io

import pytest

STACKS = "main;solve;dot 90000\nmain;solve;tiny;dot 1\nmain;output 10000\n"


def event(name, percent, *inside):
    events = f"<events>{''.join(inside)}</events>" if inside else ""
    return f"<event><name>{name}</name><time><value>{percent}</value></time>{events}</event>"


@pytest.fixture(autouse=True)
def profiles(tmp_path):
    solve = event("Solve", 60, event("Apply", 30, event("Mult", 20)), event("Tiny", 0.001))
    tree = f"<timertree><totaltime>10.</totaltime>{solve}{event('Write', 40)}</timertree>"
    (tmp_path / "timed").write_text(f"<root><petscroot>{tree}</petscroot></root>")
    (tmp_path / "stacks").write_text(STACKS)


def table(nestprof, *words):
    text = nestprof(*words, "--format", "csv", check=True).stdout
    return list(csv.DictReader(io.StringIO(text)))


def test_csv_has_every_path(nestprof):
    rows = table(nestprof, "tree", "stacks")
    assert "".join(f"{r['path']} {r['self']}\n" for r in rows if r["self"] != "0") == STACKS
    assert list(rows[0]) == [*nestprof.json("tree", "stacks")["rows"][0], "path"]


def test_csv_prunes_when_asked(nestprof):
    rows = table(nestprof, "tree", "stacks", "--threshold", 1)
    assert "main;solve;other" in [row["path"] for row in rows]


def test_csv_of_timers_has_every_path(nestprof):
    rows = table(nestprof, "timers", "timed")
    assert list(rows[0])[-1] == "path"
    assert {"Solve;Apply;Mult", "Solve;Tiny", "Write"} <= {row["path"] for row in rows}


def test_a_path_too_deep_is_left_empty(nestprof, tmp_path):
    (tmp_path / "deep").write_text(";".join(f"f{level}" for level in range(1001)) + " 1\n")
    *_, last_whole, too_deep = table(nestprof, "tree", "deep")
    assert last_whole["path"].count(";") == 999 and too_deep["path"] == ""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--match", "Apply"], ["Solve", "Apply", "Mult"]),
        (["--match", "Tiny"], ["Solve", "Tiny"]),
        (["--match", "Solve", "--where", "total > 25%"], ["Solve", "Apply"]),
    ],
)
def test_a_matching_timer_keeps_what_is_inside(nestprof, options, expected):
    assert [row["name"] for row in nestprof.json("timers", "timed", *options)["rows"]] == expected


def test_tree_says_where_a_match_may_hide(nestprof):
    assert "--threshold 0" in nestprof("tree", "stacks", "--match", "tiny").stderr
    whole = nestprof("tree", "stacks", "--match", "tiny", "--threshold", 0)
    assert "tiny" in whole.stdout and not whole.stderr
