"""gprof's text and gmon.out, against gprof itself."""

import re

import pytest

import support

FLAGS = "-O0 -pg"
FLAT = """Flat profile:

Each sample counts as 0.01 seconds.
  %   cumulative   self              self     total
 time   seconds   seconds    calls  ms/call  ms/call  name
 50.00      0.50     0.50 123456789     0.00     0.00  operator new(unsigned long)
 30.00      0.80     0.30                             main
 10.00      0.90     0.10        2    50.00    50.00  helper
 10.00      1.00     0.10        1   100.00   100.00  helper
"""
GRAPH = """granularity: each sample hit covers 2 byte(s) for 1.00% of 1.00 seconds

index % time    self  children    called     name
                                                 <spontaneous>
[1]    100.0    0.30    0.70                 main [1]
                0.50    0.00 123456789/123456789     operator new(unsigned long) [2]
                0.11    0.00       2/2           helper [3]
                0.10    0.00       1/1           helper [10004]
-----------------------------------------------
                0.50    0.00 123456789/123456789     main [1]
[2]     50.0    0.50    0.00 123456789         operator new(unsigned long) [2]
-----------------------------------------------
                0.11    0.00       2/2           main [1]
[3]     10.0    0.10    0.00       2         helper [3]
-----------------------------------------------
                0.10    0.00       1/1           main [1]
[10004  10.0    0.10    0.00       1         helper [10004]
-----------------------------------------------
"""
NO_TIME = """granularity: each sample hit covers 2 byte(s) no time propagated

index % time    self  children    called     name
                0.00    0.00       3/3           main [7]
[1]      0.0    0.00    0.00       3         quick [1]
-----------------------------------------------
"""


@pytest.fixture(scope="module")
def program(module_nestprof, build_program):
    """It has left gmon.out in the module's directory."""
    support.require("gprof")
    built = build_program("gprof_subject.cpp", FLAGS)
    support.execute([built], cwd=module_nestprof.directory)
    return built


def gprof(nestprof, program, *options):
    command = ["gprof", *options, program]
    return support.execute(command, cwd=nestprof.directory, env={"LC_ALL": "C"}).stdout


def top(nestprof, text):
    return nestprof.json("top", "-", "-n", 0, input=text)


def by_name(listing):
    return {row["full_name"]: row for row in listing["rows"]}


@pytest.mark.parametrize("options", ["", "-b", "-p", "-q", "-b -q", "-z", "-T"])
def test_figures_are_those_that_gprof_prints(module_nestprof, program, options):
    listing = top(module_nestprof, gprof(module_nestprof, program, *options.split()))
    rows = by_name(listing)
    assert not any("Left out" in text or "cut" in text for text in listing["warnings"])
    entries = re.findall(
        r"^\[\d+\] +\S+ +(\S+) +(\S+) +[\d+]* +([^<].*) \[",
        gprof(module_nestprof, program, "-b"),
        re.M,
    )
    entries = [entry for entry in entries if "whole" not in entry[2] and float(entry[0])]
    assert entries
    for self, children, name in entries:
        row = rows[name.removesuffix(" <cycle 1>")]
        assert row["self"] == pytest.approx(float(self))
        if options != "-p" and "cycle" not in name:
            assert row["total"] == pytest.approx(float(self) + float(children), abs=0.011)
    assert rows["Pair<int, long>::operator()(unsigned long) const"]["calls"] == 1
    assert rows["leaf(int)"]["calls"] == 4
    assert all((row["total"] or 0) <= listing["total"] * 1.000001 for row in rows.values())


def test_gmon_out_is_read_with_its_executable(module_nestprof, program):
    rows = by_name(module_nestprof.json("top", "gmon.out", "--binary", program, "-n", 0))
    calls = {"even(int)": 4, "odd(int)": 3, "fibonacci(int)": 177, "leaf(int)": 4}
    assert {name: rows[name]["calls"] for name in calls} == calls
    total = module_nestprof.json("top", "gmon.out", "--binary", program)["total"]
    assert total == top(module_nestprof, gprof(module_nestprof, program))["total"]


def test_gmon_out_is_refused_without_what_it_needs(module_nestprof, program, build_program):
    for options, env, message in [
        ([], {}, "Give the executable with --binary"),
        (["--binary", "gone"], {}, "--binary gone"),
        (["--binary", build_program("gprof_subject.cpp", "-O0")], {}, "not linked with -pg"),
        (["--binary", build_program("gprof_subject.cpp", FLAGS + " -DREBUILT")], {}, "differ"),
        (["--binary", program], {"PATH": "/nowhere"}, "needs gprof"),
    ]:
        done = module_nestprof("top", "gmon.out", *options, env=env)
        assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize("margin", ["", "    ", "> ", " 3: ", "2024-05-01T10:00:00.1234567Z "])
@pytest.mark.parametrize("text", [FLAT, GRAPH, FLAT + GRAPH], ids=["flat", "graph", "both"])
def test_namesakes_stay_apart_behind_any_margin(nestprof, text, margin):
    listing = top(nestprof, "".join(margin + line for line in text.splitlines(True)))
    assert listing["total"] == pytest.approx(1)
    assert [row["self"] for row in listing["rows"]] == pytest.approx([0.5, 0.3, 0.1, 0.1])
    assert listing["rows"][0]["calls"] == 123456789


def test_rounded_calls_add_up_to_their_caller(nestprof):
    assert by_name(top(nestprof, GRAPH))["main"]["total"] == pytest.approx(1)


def test_without_time_the_calls_are_shown(nestprof):
    listing = top(nestprof, NO_TIME)
    assert by_name(listing)["quick"]["calls"] == 3 and "no time" in listing["warnings"][0]
    done = nestprof("top", "-", input=FLAT[: FLAT.index(" 50.00")])
    assert done.returncode == 2 and "Compile with -pg" in done.stderr


def test_the_head_of_a_flat_profile_keeps_its_shares(nestprof):
    rows = by_name(top(nestprof, FLAT[: FLAT.index(" 10.00")]))
    assert rows["[not listed]"]["self"] == pytest.approx(0.2)


def test_a_cut_graph_gives_way_to_the_flat_profile(nestprof):
    listing = top(nestprof, FLAT + GRAPH[: GRAPH.index("[2]  ")])
    assert "cut short" in listing["warnings"][0]
    assert listing["rows"] == top(nestprof, FLAT)["rows"]


def test_a_graph_that_is_cut_keeps_the_whole_time(nestprof):
    text = GRAPH.replace("helper [10004]", "helper <cycle 1> [10004]")
    listing = top(nestprof, text[: text.index("[2]  ")])
    assert listing["total"] == pytest.approx(1)
    assert listing["rows"][0]["calls"] is None and "cut short" in listing["warnings"][0]
