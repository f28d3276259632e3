"""graph and flame: their figures, their geometry, and names that must stay text."""

import json
import xml.etree.ElementTree as ET

import pytest

from made_walls import Thread, made_wall
from support import execute, require

SVG = "{http://www.w3.org/2000/svg}"

STACKS = """\
_start;start_main;call_main;main;solve;relay;kernel 500
_start;start_main;call_main;main;solve;kernel 100
_start;start_main;call_main;main;solve;exchange 200
_start;start_main;call_main;main;solve 50
_start;start_main;call_main;main;output;exchange 100
_start;start_main;call_main;main;output 49
_start;start_main;call_main;main;speck 1
"""

CALLGRIND = """\
events: Ir
fn=main
1 100
cfn=relay
calls=1 1
1 900
fn=relay
1 1
cfn=kernel
calls=1 1
1 899
fn=kernel
1 899
"""

ODD_NAMES = {
    b"a<b>&c": "a<b>&c",
    b"\"double\"'single'": "\"double\"'single'",
    b"</script><script>alert(1)</script>": "</script><script>alert(1)</script>",
    b"]]><!--": "]]><!--",
    b"\\N\\G\\l\\": "\\N\\G\\l\\",
    b"bell\x07escape\x1b": "bell\\x07escape\\x1b",
    b"bad\xff\xc3utf": "bad\\xff\\xc3utf",
    b"x" * 10_000: "x" * 10_000,
}


@pytest.fixture
def stacks(tmp_path):
    path = tmp_path / "stacks.folded"
    path.write_text(STACKS)
    return path


@pytest.fixture
def odd_names(tmp_path):
    path = tmp_path / "odd.folded"
    path.write_bytes(b"".join(b"main;" + name + b" 10\n" for name in ODD_NAMES))
    return path


def draw(nestprof, command, profile, *options):
    """The picture's root element, once xmllint has accepted it."""
    if command == "graph":
        require("dot")
    path = nestprof.directory / "picture.svg"
    nestprof(command, profile, "-o", path, *options, check=True)
    execute([require("xmllint"), "--noout", path])
    return ET.parse(path).getroot()


def parts(root, kind):
    return [group for group in root.iter(SVG + "g") if kind in group.get("class", "").split()]


def name_of(part):
    return part.find(SVG + "title").text.split("\n")[0]


def words_of(root):
    return [text.text or "" for text in root.iter(SVG + "text")]


def flows_of(root):
    names = [name_of(node) for node in parts(root, "node")]
    return {
        (
            names[int(edge.get("data-caller"))],
            names[int(edge.get("data-callee"))],
            "bridge" in edge.get("class"),
        ): edge.get("data-flow")
        for edge in parts(root, "edge")
    }


def test_graph_figures_equal_those_of_top(nestprof, stacks):
    rows = nestprof.rows(stacks)
    nodes = parts(draw(nestprof, "graph", stacks, "--threshold", 0), "node")
    assert {name_of(node) for node in nodes} == set(rows)
    for node in nodes:
        row = rows[name_of(node)]
        assert float(node.get("data-self")) == row["self"]
        assert float(node.get("data-total")) == row["total"]


def test_graph_folds_the_trunk_and_bridges_what_it_leaves_out(nestprof, stacks):
    root = draw(nestprof, "graph", stacks)
    assert flows_of(root) == {
        ("main", "solve", False): "850",
        ("main", "output", False): "149",
        ("solve", "kernel", True): "500",
        ("solve", "kernel", False): "100",
        ("solve", "exchange", False): "200",
        ("output", "exchange", False): "100",
    }
    assert "_start › 2 more ›" in words_of(root)
    assert "Left out: 2 nodes" in " ".join(words_of(root))
    heights = {name_of(n): float(n.find(SVG + "rect").get("height")) for n in parts(root, "node")}
    assert heights["kernel"] > heights["exchange"] > heights["solve"]


def test_a_bridge_in_a_call_graph_has_no_figure(nestprof, tmp_path):
    (tmp_path / "callgrind.out").write_text(CALLGRIND)
    root = draw(nestprof, "graph", "callgrind.out")
    assert list(flows_of(root)) == [("main", "kernel", True)]
    assert words_of(parts(root, "edge")[0]) == []
    refused = nestprof("flame", "callgrind.out", "-o", "flame.svg")
    assert refused.returncode == 2
    assert "no whole call paths" in refused.stderr
    assert not (tmp_path / "flame.svg").exists()


def test_a_graph_prefers_names_to_addresses(nestprof, tmp_path):
    solver = "main > libpetsc.so:+0x10"
    seconds = {f"{solver} > libpetsc.so:+0x{n}00": 4 for n in range(1, 9)}
    seconds |= {f"{solver} > libpetsc.so:+0x20": 20, f"{solver} > libpetsc.so:MatMult": 3}
    profile = made_wall(tmp_path / "made.nprof", Thread(seconds | {"main": 5}))
    nodes = parts(draw(nestprof, "graph", profile, "--nodes", 3), "node")
    assert {name_of(node) for node in nodes} == {"main", "MatMult", "libpetsc.so+0x20"}


@pytest.mark.parametrize("file, kept", [("/src/main.py", {"relay"}), ("/usr/lib/relay.py", set())])
def test_a_graph_keeps_the_users_function_that_calls_a_library(nestprof, tmp_path, file, kept):
    files = {"main": "/src/main.py", "relay": file, "kernel": "/usr/lib/kernel.py"}
    samples = {"samples": [[0], [0, 1, 2]], "weights": [1, 9], "startValue": 0, "endValue": 10}
    document = {
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": {"frames": [{"name": name, "file": path} for name, path in files.items()]},
        "profiles": [{"type": "sampled", "name": "main", "unit": "seconds", **samples}],
    }
    (tmp_path / "script.json").write_text(json.dumps(document))
    nodes = parts(draw(nestprof, "graph", "script.json"), "node")
    assert {name_of(node) for node in nodes} == {"main", "kernel"} | kept


def test_a_dense_graph_is_bounded(nestprof, tmp_path):
    lines = (f"main;f{a};f{b} {1 + a + b}\n" for a in range(80) for b in range(80))
    (tmp_path / "dense.folded").write_text("".join(lines))
    root = draw(nestprof, "graph", "dense.folded", "--nodes", 30, "--threshold", 0)
    assert len(parts(root, "node")) == 30
    assert 29 <= len(parts(root, "edge")) <= 60


@pytest.mark.parametrize(("name", "start"), [("g.pdf", b"%PDF"), ("g.png", b"\x89PNG")])
def test_the_extension_chooses_the_format(nestprof, stacks, tmp_path, name, start):
    require("dot")
    nestprof("graph", stacks, "-o", name, check=True)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_without_graphviz_dot_is_written(nestprof, stacks, tmp_path):
    done = nestprof("graph", stacks, "-o", "g.svg", env={"PATH": tmp_path}, check=True)
    assert "`graphviz`" in done.stderr
    assert "g.svg.dot" in done.stderr
    assert not (tmp_path / "g.svg").exists()
    assert (tmp_path / "g.svg.dot").read_text().startswith("digraph")


@pytest.mark.parametrize("options", [(), ("--inverted",)])
def test_flame_boxes_are_the_rows_of_tree(nestprof, stacks, options):
    options = ("--threshold", 0, *options)
    rows = nestprof.json("tree", stacks, *options)["rows"]
    expected = [(row["name"], row["depth"], row["total"]) for row in rows]
    boxes = parts(draw(nestprof, "flame", stacks, "--width", 1032, *options), "box")
    for box, (name, level, total) in zip(boxes, expected, strict=True):
        assert (name_of(box), float(box.get("data-total"))) == (name, total)
        assert int(box.get("data-place").split()[0]) == level
        assert float(box.find(SVG + "rect").get("width")) == pytest.approx(total, abs=1)


def test_flame_folds_the_trunk_and_says_what_it_gathered(nestprof, stacks):
    root = draw(nestprof, "flame", stacks, "--title", "Before & after")
    places = {name_of(box): box.get("data-place").split() for box in parts(root, "box")}
    assert places["_start › start_main › call_main"][0] == "0"
    assert places["main"][0] == "1"
    assert float(places["output"][1]) == pytest.approx(float(places["solve"][2]))
    assert "Before & after" in words_of(root)
    assert "under 0.2% are gathered" in " ".join(words_of(root))


@pytest.mark.parametrize("count", [4, 8, 16])
def test_flame_neighbours_have_distinct_labels(nestprof, tmp_path, count):
    names = [f"G4VeryLongProcess{chr(65 + i)}OfSomeLongKind::PostStepDoIt" for i in range(count)]
    (tmp_path / "alike.folded").write_text("".join(f"{name} 10\n" for name in names))
    labels = [words_of(box)[0] for box in parts(draw(nestprof, "flame", "alike.folded"), "box")]
    assert len(set(labels)) == count


@pytest.mark.parametrize(("command", "kind"), [("graph", "node"), ("flame", "box")])
def test_names_stay_text_in_svg(nestprof, odd_names, command, kind):
    root = draw(nestprof, command, odd_names, "--title", "</title>\x01")
    assert {name_of(part) for part in parts(root, kind)} == {"main", *ODD_NAMES.values()}
    assert len(list(root.iter(SVG + "script"))) == 1
    assert max(map(len, words_of(root))) < 250


def test_names_stay_text_in_dot(nestprof, odd_names, tmp_path):
    nestprof("graph", odd_names, "-o", "g.dot", "--title", '">]', check=True)
    drawn = execute([require("dot"), "-Tsvg", tmp_path / "g.dot"])
    assert drawn.stderr == ""
    root = ET.fromstring(drawn.stdout)
    assert len(parts(root, "node")) == len(ODD_NAMES) + 1
    short = {name for name in ODD_NAMES.values() if len(name) < 25}
    assert short | {'">]'} <= set(words_of(root))


@pytest.mark.parametrize("command", ["graph", "flame"])
def test_an_empty_selection_says_so(nestprof, stacks, command):
    root = draw(nestprof, command, stacks, "--exclude", "_start")
    assert "There is no cost to show." in words_of(root)


def test_flame_zooms_and_searches_in_a_browser(nestprof, stacks, tmp_path):
    names = [name_of(box) for box in parts(draw(nestprof, "flame", stacks), "box")]
    url = f"{(tmp_path / 'picture.svg').as_uri()}#box={names.index('output')}&search=solve|kernel"
    flags = ("--headless", "--no-sandbox", f"--user-data-dir={tmp_path / 'browser'}", "--dump-dom")
    root = ET.fromstring(execute([require("chromium"), *flags, url]).stdout)
    shown = {name_of(b): b for b in parts(root, "box") if "none" not in b.get("style", "")}
    assert list(shown)[1:] == ["main", "output", "exchange"]
    width = float(shown["exchange"].find(SVG + "rect").get("width"))
    assert width == pytest.approx(1168 * 100 / 149, abs=1.1)
    assert "3 boxes, at least 85.0% of the total" in words_of(root)
