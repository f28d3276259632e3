"""The formats of stacks and graphs as we write them, proved by their tools and by reading back."""

import json
import re

import pytest

import support

LINK = [f"-L{support.RUNTIME.parent}", f"-Wl,-rpath,{support.RUNTIME.parent}", "-lnestprof"]
FORMATS = ["folded", "speedscope", "pprof", "callgrind", "simpleprofiler"]
FUNCTIONS = ["main", "wrapper", "descend", "work"]
GRAPH = """# callgrind format
events: Ir Dr
fl=a.c
fn=main
3 10 1
cfn=solve
calls=5 8
4 90 7
fn=solve
9 90 7
"""


@pytest.fixture(scope="module")
def profile(module_nestprof, build_program):
    return module_nestprof.record(build_program("convert_paths.c", LINK))


@pytest.fixture
def convert(nestprof, tmp_path):
    """Returns the file that was written, and the notes as one line."""

    def run(source, to, *options, output="out"):
        done = nestprof("convert", source, "--to", to, "-o", output, *options, check=True)
        return tmp_path / output, " ".join(done.stderr.split())

    return run


def folded_stacks(path):
    lines = [line.rpartition(" ") for line in path.read_text().splitlines()]
    return [(stack.split(";"), int(weight)) for stack, _, weight in lines]


def total_of(stacks, name):
    return sum(weight for stack, weight in stacks if name in stack)


def pprof(require, path, *options):
    command = [require("go"), "tool", "pprof", "-unit=ns", "-nodefraction=0", *options, path]
    return support.execute(command).stdout


def annotate(require, path, *options):
    done = support.execute(
        [require("callgrind_annotate"), "--threshold=100", "--auto=no", *options, path]
    )
    assert done.stderr == ""
    rows = re.findall(r"^ *([\d,]+) \(.*\)  \S*?:(\S+)", done.stdout, re.MULTILINE)
    return {name: int(cost.replace(",", "")) for cost, name in rows}


@pytest.mark.parametrize("options", [[], ["--under", "descend"], ["--exclude", "descend"]])
def test_folded_has_the_selected_microseconds(nestprof, convert, profile, options):
    path, notes = convert(profile, "folded", *options)
    assert "microseconds of 'cpu'" in notes and "loses" in notes and "source lines" in notes
    stacks = folded_stacks(path)
    top = nestprof.json("top", profile, "-n", 0, *options)
    assert sum(weight for _, weight in stacks) == pytest.approx(top["total"] * 1e6, abs=1)
    for row in top["rows"]:
        if row["name"] in FUNCTIONS:
            expected = pytest.approx(row["total"] * 1e6, abs=len(stacks))
            assert total_of(stacks, row["name"]) == expected


def test_no_inline_drops_the_inlined_step(convert, profile):
    assert ";main;wrapper;work" in convert(profile, "folded")[0].read_text()
    assert "wrapper" not in convert(profile, "folded", "--no-inline")[0].read_text()


def test_odd_names_do_not_break_folded(convert, profile):
    path, notes = convert(profile, "folded", "--metric", "calls")
    (outer, once), (inner, seven) = folded_stacks(path)
    assert (outer, once, len(inner), seven) == (["level_2"], 1, 2, 7)
    assert inner[1].startswith('a:b "c"') and "names were changed" in notes


def test_overloads_keep_their_arguments(nestprof, convert, build_program):
    text = convert(nestprof.record(build_program("physics.cc")), "folded")[0].read_text()
    assert "::step(int)" in text and "::step(double)" in text and "transport()" not in text


def test_speedscope_has_what_its_schema_requires(nestprof, convert, profile):
    document = json.loads(convert(profile, "speedscope")[0].read_text())
    assert document["$schema"] == "https://www.speedscope.app/file-format-schema.json"
    (sampled,) = document["profiles"]
    assert (sampled["type"], sampled["name"], sampled["unit"]) == ("sampled", "cpu", "nanoseconds")
    assert (sampled["startValue"], sampled["endValue"]) == (0, sum(sampled["weights"]))
    names = [frame["name"] for frame in document["shared"]["frames"]]
    paths = [[names[index] for index in sample] for sample in sampled["samples"]]
    stacks = list(zip(paths, sampled["weights"], strict=True))
    rows = nestprof.rows(profile)
    for name in FUNCTIONS:
        assert total_of(stacks, name) == pytest.approx(rows[name]["total"] * 1e9)
    assert all(path.index("main") < path.index("work") for path in paths if "work" in path)


def test_go_tool_pprof_agrees(nestprof, convert, profile, require):
    path, _ = convert(profile, "pprof")
    assert path.read_bytes()[:2] == b"\x1f\x8b"
    text = pprof(require, path, "-top")
    assert "File: convert_paths" in text and "wrapper (inline)" in text
    table = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)ns +\S+% +(\S+)", text, re.MULTILINE)
    theirs = {name: (int(flat) / 1e9, int(total) / 1e9) for flat, total, name in table}
    rows = nestprof.rows(profile)
    for name in FUNCTIONS:
        assert theirs[name] == pytest.approx((rows[name]["self"], rows[name]["total"]))
    source = (support.PROGRAMS / "convert_paths.c").read_text()
    line = source[: source.index("the inlined call")].count("\n") + 1
    assert re.search(
        rf"wrapper \S*convert_paths.c:{line}\b", pprof(require, path, "-top", "-lines")
    )


def test_pprof_keeps_the_other_metrics_of_timers(convert, profile, require):
    path, _ = convert(profile, "pprof", "--metric", "time")
    assert "Type: time" in pprof(require, path, "-top")
    assert re.search(r"^ +7\D.* a;b", pprof(require, path, "-top", "-sample_index=calls"), re.M)


def test_callgrind_annotate_agrees_and_recursion_counts_once(nestprof, convert, profile, require):
    path, notes = convert(profile, "callgrind", "--no-inline")
    assert "written as 1" in notes and "NAME'2" in notes
    theirs, rows = annotate(require, path, "--inclusive=yes"), nestprof.rows(profile, "--no-inline")
    for name in ["main", "descend"]:
        assert theirs[name] == pytest.approx(rows[name]["total"] * 1e9)
    assert theirs["descend'3"] <= theirs["descend"]
    assert sum(annotate(require, path).values()) == pytest.approx(
        nestprof.json("top", profile)["total"] * 1e9
    )


def test_callgrind_has_the_real_calls_of_timers(convert, profile):
    path, notes = convert(profile, "callgrind", "--metric", "time")
    assert "\ncalls=7 " in path.read_text() and "written as 1" not in notes


def test_callgrind_from_a_graph(nestprof, convert, require, tmp_path):
    (tmp_path / "graph").write_text(GRAPH)
    path, notes = convert("graph", "callgrind")
    assert "written as 1" not in notes
    assert annotate(require, path, "--inclusive=yes") == {"main": 100, "solve": 90}
    for metric in ["Ir", "Dr"]:
        assert nestprof.rows(path, "--metric", metric) == nestprof.rows("graph", "--metric", metric)


@pytest.mark.parametrize("to", [name for name in FORMATS if name != "callgrind"])
def test_a_graph_gets_no_invented_paths(nestprof, to, tmp_path):
    (tmp_path / "graph").write_text(GRAPH)
    done = nestprof("convert", "graph", "--to", to, "-o", "out")
    assert done.returncode != 0 and "--to callgrind" in " ".join(done.stderr.split())
    assert not list(tmp_path.glob("out*"))


def test_simpleprofiler_is_layout_b(nestprof, convert, profile, tmp_path):
    convert(profile, "simpleprofiler", output="profdata_123")
    names, paths, totals = (
        (tmp_path / f"profdata_123_{part}").read_text().splitlines()
        for part in ["names", "paths", "totals"]
    )
    totals = {key: int(value) for key, value in map(str.split, totals)}
    stacks = [(ids, int(count)) for _, count, *ids in map(str.split, paths)]
    assert (totals["total_functions"], totals["total_paths"]) == (len(names), len(paths))
    assert totals["total_samples"] == sum(count for _, count in stacks)
    seconds = nestprof.json("top", profile)["total"]
    assert totals["total_samples"] == pytest.approx(seconds * 100, abs=1)
    rows = [line.split("\t") for line in names]
    leaves = [int(row[2]) for row in rows]
    assert leaves == sorted(leaves, reverse=True)
    for number, _, leaf, seen, in_path, _, fraction, name in rows:
        assert int(leaf) == sum(count for ids, count in stacks if ids[-1] == number)
        assert int(seen) == sum(count * ids.count(number) for ids, count in stacks)
        assert int(in_path) == total_of(stacks, number) and name[0] == name[-1] == '"'
        assert float(fraction) == pytest.approx(int(in_path) / totals["total_samples"], rel=1e-5)


@pytest.mark.parametrize("output", [".", "new/", "profdata_7", "profdata_7_paths"])
def test_simpleprofiler_output_names_a_set(convert, profile, tmp_path, output):
    convert(profile, "simpleprofiler", output=output)
    written = " ".join(sorted(path.name for path in tmp_path.rglob("profdata_*")))
    assert re.fullmatch(r"(profdata_\d+)_names \1_paths \1_totals", written)


@pytest.mark.parametrize(
    ("statistic", "weights"), [("mean", [3, 1]), ("sum", [6, 2]), ("max", [4, 2]), ("min", [2])]
)
def test_ranks_are_reduced_by_the_statistic(convert, tmp_path, statistic, weights):
    (tmp_path / "a.folded").write_text("main;f 2\nmain;g 2\n")
    (tmp_path / "b.folded").write_text("main;f 4\n")
    path, notes = convert("a.folded", "folded", "b.folded", "--as-ranks", "--stat", statistic)
    assert [weight for _, weight in folded_stacks(path)] == weights
    assert f"(it has the {statistic})" in notes


@pytest.mark.parametrize(
    ("to", "output", "per_second", "margin"),
    [
        ("folded", "out", 1e6, 1e-4),
        ("pprof", "out", 1, 1e-9),
        ("callgrind", "out", 1e9, 1e-9),
        ("simpleprofiler", "profdata_1_names", 1, 0.03),
    ],
)
def test_reading_back(nestprof, convert, profile, to, output, per_second, margin):
    ours, back = nestprof.rows(profile), nestprof.rows(convert(profile, to, output=output)[0])
    for name in ["main", "wrapper", "work"]:
        assert back[name]["total"] / per_second == pytest.approx(ours[name]["total"], abs=margin)
