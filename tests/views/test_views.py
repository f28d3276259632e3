"""The views as a user meets them: columns, formats, terminals, and mistakes."""

import csv
import io
import os
import pty
import re
import shlex
import subprocess

import pytest

import offered

STEP = "detector::Tracker::step"
VIEWS = [["report"], ["top"], ["tree"], ["tree", "--inverted"], ["callers", "step"], ["info"]]


@pytest.fixture(scope="module")
def profile(module_nestprof, build_program):
    return module_nestprof.record(build_program("physics.cc"))


def show(nestprof, profile, view, *options, **execute_options):
    return nestprof(view[0], profile, *view[1:], *options, check=True, **execute_options).stdout


def on_terminal(nestprof, *arguments, env):
    reader, writer = pty.openpty()
    nestprof(*arguments, stdout=writer, env={"TERM": "xterm", **env}, check=True)
    os.close(writer)
    text = os.read(reader, 1 << 16)
    os.close(reader)
    return text


def test_top_has_its_columns_and_adds_up(nestprof, profile):
    assert re.search(r"self +self % +running % +total +total %", show(nestprof, profile, ["top"]))
    top = nestprof.json("top", profile)
    assert (top["schema"], top["metric"], top["unit"], top["stat"]) == (1, "cpu", "seconds", "mean")
    assert sum(row["self"] for row in top["rows"]) == pytest.approx(top["total"])
    assert sum(row["self_samples"] for row in top["rows"]) == top["samples"]
    assert top["rows"][0]["calls"] is None


def test_overloads_stay_apart_and_text_tells_them_apart(nestprof, profile):
    rows = nestprof.json("top", profile, "--match", "step")["rows"]
    assert [row["name"] for row in rows] == [STEP, STEP]
    text = show(nestprof, profile, ["top"])
    assert f"{STEP}(int)" in text and f"{STEP}(double)" in text
    assert f"{STEP}(int)" in nestprof.rows(profile, "--full-names")


def test_choosing_rows_changes_no_number(nestprof, profile):
    everything = nestprof.json("top", profile)
    options = ["--where", "psub > 2 and nsmp > 0", "--sort", "psub", "--match", "::", "--reverse"]
    chosen = nestprof.json("top", profile, *options)
    assert chosen["total"] == everything["total"]
    assert len(chosen["rows"]) == 3 and all(row in everything["rows"] for row in chosen["rows"])
    totals = [row["total"] for row in chosen["rows"]]
    assert totals == sorted(totals)


def test_under_and_exclude_split_the_total(nestprof, profile):
    under = nestprof.json("top", profile, "--under", "transport")["total"]
    rest = nestprof.json("top", profile, "--exclude", "transport")["total"]
    assert under == pytest.approx(nestprof.rows(profile)["transport"]["total"])
    assert under + rest == pytest.approx(nestprof.json("top", profile)["total"])
    assert "matches nothing" in nestprof("top", profile, "--under", "absent").stderr


@pytest.mark.parametrize(
    ("grouping", "first"),
    [
        ("class", "^detector::Tracker$"),
        ("file", r"/physics\.cc$"),
        ("line", rf"^{STEP} physics\.cc:14$"),
        ("module", "^physics$"),
        ("thread", "^thread 0"),
    ],
)
def test_groupings(nestprof, profile, grouping, first):
    top = nestprof.json("top", profile, "--by", grouping)
    assert re.search(first, top["rows"][0]["name"])
    assert sum(row["self"] for row in top["rows"]) == pytest.approx(top["total"])


def test_callers_names_both_directions(nestprof, profile):
    rows = nestprof.json("callers", profile, "^transport$")["rows"]
    assert [(row["relation"], row["name"]) for row in rows] == [
        ("match", "transport"),
        ("caller", "event_loop"),
        ("callee", STEP),
        ("callee", STEP),
    ]


def test_tree_text_folds_the_trunk_but_not_what_was_asked_for(nestprof, profile):
    text = show(nestprof, profile, ["tree"], "--under", "event_loop", "-n", 2)
    assert re.search(r"Trunk: _start > .* main\n", text)
    assert re.search(r"  event_loop\n.*\S {4,}transport\n", text)
    assert text.startswith("Selected CPU time")


def test_output_never_replaces_a_file_that_is_no_profile(nestprof, tmp_path):
    (tmp_path / "input.dat").write_text("precious")
    done = nestprof("run", "-o", "input.dat", "true")
    assert done.returncode == 2 and "not a profile" in done.stderr
    assert (tmp_path / "input.dat").read_text() == "precious"


def test_report_is_one_screen_without_the_trunk_and_its_next_command_runs(nestprof, profile):
    text = show(nestprof, profile, ["report"], env={"COLUMNS": 80})
    assert len(text.splitlines()) <= 24
    assert re.search("wall time.*CPU time.*peak memory", text)
    assert "event_loop" in text and "__libc_start" not in text
    command = shlex.split(text.split("Next: ")[1])
    assert STEP in nestprof(*command[1:], check=True).stdout


@pytest.mark.parametrize("width", [50, 80, 132])
@pytest.mark.parametrize("view", VIEWS, ids=" ".join)
def test_text_fits_the_terminal(nestprof, profile, view, width):
    lines = show(nestprof, profile, view, env={"COLUMNS": width}).splitlines()
    assert max(len(line) for line in lines if not line.startswith("Next: ")) <= width


def test_long_names_keep_class_and_method(nestprof, profile):
    assert re.search(
        "Calorimeter.*::deposit", show(nestprof, profile, ["top"], env={"COLUMNS": 80})
    )


@pytest.mark.parametrize("view", VIEWS, ids=" ".join)
def test_every_view_has_every_format(nestprof, profile, view):
    assert nestprof.json(view[0], profile, *view[1:])["warnings"] is not None
    table = list(csv.reader(io.StringIO(show(nestprof, profile, view, "--format", "csv"))))
    assert table[0][0] == "name" and len(table) > 2 and len({len(row) for row in table}) == 1
    assert "<" not in show(nestprof, profile, view, "--format", "markdown")


def test_colour_only_on_a_terminal_that_wants_it(nestprof, profile):
    assert b"\x1b[" in on_terminal(nestprof, "report", profile, env={"NO_COLOR": None})
    assert b"\x1b" not in on_terminal(nestprof, "report", profile, env={"NO_COLOR": "1"})
    assert "\x1b" not in show(nestprof, profile, ["report"])


@pytest.mark.parametrize("ignores_sigpipe", [False, True])
def test_closed_pipe_is_quiet(nestprof, profile, ignores_sigpipe):
    reader, writer = os.pipe()
    os.close(reader)
    done = nestprof("tree", profile, stdout=writer, restore_signals=not ignores_sigpipe)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")


def test_full_output_is_an_error(nestprof, profile):
    with open("/dev/full", "w") as full:
        done = nestprof("top", profile, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and "No space left" in done.stderr


def test_every_command_has_help_with_an_example(nestprof):
    commands = offered.commands(nestprof)
    assert {"run", "pack", "info", "report", "top", "tree", "callers"} <= set(commands)
    for command in commands:
        assert f"nestprof {command}" in nestprof(command, "--help").stdout.split("Example\n")[1]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["tpo"], "report, top"),
        (["top", "--metric", "cpus"], "Its metrics are cpu"),
        (["top", "--sort", "slef"], "self, total"),
        (["top", "--where", "slef > 1"], "self, total"),
        (["top", "--by", "lines"], "function, line"),
        (["top", "--format", "xml"], "text, csv"),
        (["top", "--undre", "x"], "--under"),
        (["top", "--rank", "3"], "Its ranks are: 0"),
        (["top", "--thread", "x"], "0,2,8-15"),
        (["top", "-n", "-1"], "whole number"),
        (["callers", "absent"], "nothing in this profile matches"),
    ],
    ids=str,
)
def test_mistakes_get_the_valid_choices(nestprof, profile, words, remedy):
    done = nestprof(words[0], profile, *words[1:])
    assert (done.returncode, done.stdout) == (2, "") and remedy in done.stderr
