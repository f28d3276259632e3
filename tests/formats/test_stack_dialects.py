"""Callgrind files, folded stacks and pprof's tables, as the many tools that write them do."""

import pytest

import support

XDEBUG = """version: 1
creator: xdebug 2.9.0 (PHP 7.3.0)
positions: line
events: Time Memory
fl=(1) /srv/a.php
fn=(1) release
3 40 -32
fl=(1)
fn=(2) {main}
1 60 128
cfn=(1)
calls=1 0 0
7 40 -32
summary: 100 4096
"""
TOP = """Showing nodes accounting for 1s, 100% of 1s total
      flat  flat%   sum%        cum   cum%
     0.60s 60.00% 60.00%      0.60s 60.00%  solve
     0.40s 40.00%   100%      0.40s 40.00%  assemble_matrix
         0     0%   100%         1s   100%  main
"""
STACKS = "main;solve;dot 50\nmain;solve 20\nmain;setup;dot 10\nmain;io 5\n"


@pytest.fixture
def top(nestprof, tmp_path):
    """The total, the self and total of each name, and the warnings as one text."""

    def read(text, *options):
        (tmp_path / "file").write_text(text)
        view = nestprof.json("top", "file", "-n", 0, *options)
        rows = {row["name"]: (row["self"], row["total"]) for row in view["rows"]}
        assert len(rows) == len(view["rows"])
        return view["total"], rows, " ".join(view["warnings"])

    return read


@pytest.fixture
def go_pprof(nestprof, require, tmp_path):
    (tmp_path / "stacks").write_text(STACKS)
    nestprof("convert", "stacks", "--to", "pprof", "-o", "stacks.pb", check=True)
    command = [require("go"), "tool", "pprof", "-symbolize=none"]
    return lambda option: support.execute([*command, option, "stacks.pb"], cwd=tmp_path).stdout


@pytest.mark.parametrize("freed", ["-32", str(2**64 - 32)])
def test_negative_costs(top, freed):
    text = XDEBUG.replace("-32", freed)
    assert top(text) == (100, {"{main}": (60, 100), "release": (40, 40)}, "")
    total, rows, warnings = top(text, "--metric", "Memory")
    assert (total, rows) == (96, {"{main}": (128, 96), "release": (-32, -32)})
    assert "negative" in warnings


def test_negative_weights(top):
    total, rows, warnings = top("main;a 30\nmain;b -10\n")
    assert (total, rows["b"]) == (20, (-10, -10)) and "negative" in warnings


def test_appended_runs_number_their_names_afresh(top):
    mark = "\n==== NEW PROFILING FILE ==============================================\n"
    total, rows, _ = top(mark + XDEBUG + mark + XDEBUG.replace("release", "other"))
    assert (total, rows) == (200, {"{main}": (120, 200), "release": (40, 40), "other": (40, 40)})


@pytest.mark.parametrize("opening", ["", "# callgrind format\n", "\ufeff# callgrind format\n"])
def test_functions_that_come_again_add_to_their_lines_and_calls(top, opening):
    solve = "fn=solve\n3 10\ncfn=dot\ncalls=1 0\n4 5\n0 1\n"
    total, rows, _ = top(f"{opening}events: Ir\n" + 3 * f"fn=dot\n9 5\n{solve}")
    assert (total, rows) == (48, {"solve": (33, 48), "dot": (15, 15)})


def test_ids_used_before_their_names(top, nestprof):
    text = "events: Ir\nfn=main\n1 10\ncob=(8)\ncfn=(2)\ncalls=1 1\n1 5\nob=(8){}\nfn=(2){}\n1 5\n"
    assert top(text.format(" /lib/x.so", " _Z1fv")) == (15, {"main": (10, 15), "f": (5, 5)}, "")
    assert nestprof.rows("file")["f"]["module"].endswith("x.so")
    total, rows, warnings = top(text.format("", ""))
    assert (total, rows["[function 2]"]) == (15, (5, 5)) and "never names" in warnings


def test_totals_over_the_whole_are_explained(top):
    graph = "events: Ticks\nfn=top\n1 0\ncfn=work\ncalls=1 1\n1 220\nfn=work\n1 100\n"
    assert "call costs exceed" in top(graph)[2]
    assert "call costs exceed" in top(TOP.replace("   1s   100%", "   2s   200%"))[2]
    assert top(graph.replace("220", "100"))[2] == ""


def test_a_summary_below_the_sum_is_not_the_total(top):
    assert top("events: ns\nsummary: 70\nfn=a\n1 70\nfn=b\n1 30\n")[0] == 100


def test_go_callgrind_with_nameless_places_in_two_objects(top, nestprof):
    text = (
        "positions: instr line\nevents: cpu(ms)\n"
        "ob=(1) ./burn\nfn=(1) heavy\n0x10 6 200\n+8 6 90\n"
        "fn=\n+8 0 0\ncfn=(2)  [1/2]\ncalls=0 * 0\n* * 290\n"
        "ob=(2) /lib/libc.so.6\nfn=\n0x900 0 0\n"
        "cfn=(3) heavy [1/2]\ncalls=0 0x10 6\n* * 200\n"
        "cfn=(4) heavy [2/2]\ncalls=0 0x18 6\n* * 90\n"
    )
    assert top(text) == (290, {"heavy": (290, 290), "[unknown]": (0, 290)}, "")
    assert nestprof.rows("file")["heavy"]["calls"] is None


@pytest.mark.parametrize("option", ["-top", "-tree", "-callgrind"])
def test_what_go_pprof_writes(top, go_pprof, option):
    assert top(go_pprof(option)) == top(STACKS)


def test_peek_is_a_part_of_the_table(top, go_pprof):
    total, rows, warnings = top(go_pprof("-peek=solve"))
    assert (total, rows) == (85, {"solve": (20, 70)}) and "-peek" in warnings


def test_a_tree_cut_within_an_entry(top, go_pprof):
    tree = go_pprof("-tree")
    _, rows, warnings = top(tree[: tree.index("| solve") + 5])
    assert rows == {"dot": (60, 60)} and "cut short" in warnings


@pytest.mark.parametrize(
    "text",
    [
        TOP[: TOP.index("_matrix")],
        TOP[: TOP.index("     0.40s")],
        TOP[: TOP.index("40.00%")],
        TOP.replace("total\n", "total\nShowing top 4 nodes out of 9\n"),
        "Total: 10 samples\n 6 60.0% 60.0% 6 60.0% solve\n",
        XDEBUG[: XDEBUG.index("summary")],
        "events: Ir\nfn=main\n1 10\ncfn=f\ncalls=1 1\n",
        "events: Ir\nfn=main\n1 10\ncfn=f\ncalls=",
        "events: Ir\nfn=main\n1 10\n2 4",
    ],
    ids=range(9),
)
def test_a_file_cut_short_says_so(top, text):
    assert "cut short" in top(text)[2]


def test_blank_names(top):
    assert top("main; ;f 3\n")[1]["[unknown]"] == (0, 3)
    assert top(TOP.replace("solve", ""))[1]["[unknown]"] == (0.6, 0.6)
    assert top("events: Ir\nfn=\n1 4\n")[1] == {"[unknown]": (4, 4)}


def test_differential_stacks(top):
    text = "main;solve 30 50\nmain;level 2;solve 10 20\nmain;level 2 5 0\n 1 2\n"
    total, rows, warnings = top(text)
    assert (total, rows["solve"]) == (72, (70, 70)) and "'before'" in warnings
    total, rows, _ = top(text, "--metric", "before")
    assert (total, rows["solve"], rows["level 2"]) == (46, (40, 40), (5, 15))


@pytest.mark.parametrize("other", ["main;level 1 7", "main;io 7"])
def test_names_that_end_in_numbers_are_no_differential(top, other):
    total, rows, _ = top(f"main;level 2 40\n{other}\n")
    assert (total, rows["level 2"]) == (47, (40, 40))


@pytest.mark.parametrize("place", range(3))
def test_py_spys_samples_without_a_stack(top, place):
    lines = ["<module> (a.py:9);f (a.py:3) 6\n", "<module> (a.py:9) 1\n"]
    lines.insert(place, " 3\n")
    total, rows, warnings = top("".join(lines))
    assert (total, rows["[no stack]"], warnings) == (10, (3, 3), "")


def test_a_heading_without_its_comma_is_read(top):
    assert top(TOP.replace("1s,", "1s"))[1]["solve"] == (0.6, 0.6)
