"""`nestprof lines` and `html --source`."""

import csv
import json
import os
import shutil

import pytest

import support

GRAPH = """# callgrind format
events: Ir
fl={file}
fn=outer
2 10
cfn=inner
calls=1 20
12 70
12 5
fn=inner
20 70
"""


@pytest.fixture(scope="module")
def recording(module_nestprof, build_program):
    return module_nestprof.record(build_program("hot_lines.c"))


def marked(nestprof, *arguments):
    """Rows by the comment that ends their line."""
    rows = nestprof.json("lines", *arguments, "--context", 0)["rows"]
    return {row["text"].split("// ")[-1]: row for row in rows if row["text"]}


def near(seconds):
    return pytest.approx(seconds, rel=0.25, abs=0.03)


def write_source(path, word="line", count=24):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{word} {number}\n" for number in range(1, count + 1)))
    return path


def graph_of(folder, file):
    path = folder / "callgrind.out"
    path.write_text(GRAPH.format(file=file))
    return path


def test_each_line_has_what_it_burned(nestprof, recording):
    burned, rows = json.loads(recording.stdout), marked(nestprof, recording, "^work$")
    assert rows["light"]["total"] == near(burned["light"])
    assert rows["heavy"]["self"] == near(burned["heavy"])
    assert sum(row["self"] for row in rows.values()) == pytest.approx(
        nestprof.rows(recording)["work"]["self"]
    )


def test_inlined_code_counts_in_its_call_and_has_its_own_lines(nestprof, recording):
    inner = json.loads(recording.stdout)["inner"]
    rows = marked(nestprof, recording, "^(work|helper)$")
    assert (rows["call"]["self"], rows["call"]["total"]) == (0, near(inner))
    assert (rows["inner"]["name"], rows["inner"]["self"]) == ("helper", near(inner))
    assert marked(nestprof, recording, "^work$", "--no-inline")["call"]["self"] == near(inner)


def test_recursion_counts_once(nestprof, recording):
    rows = marked(nestprof, recording, "^descend")
    assert rows["recursion"]["total"] == near(json.loads(recording.stdout)["deepest"])


def test_pprof_gives_the_same_lines(nestprof, recording):
    nestprof("convert", recording, "--to", "pprof", "-o", "run.pb.gz", check=True)
    ours, theirs = (marked(nestprof, path, "^work$") for path in (recording, "run.pb.gz"))
    assert theirs["heavy"]["total"] == pytest.approx(ours["heavy"]["total"])


def test_callgrind_with_context_and_gaps(nestprof, tmp_path):
    graph = graph_of(tmp_path, write_source(tmp_path / "a.c"))
    document = nestprof.json("lines", graph, "outer")
    rows = document["rows"]
    assert (document["total"], document["warnings"]) == (85, [])
    assert [row["line"] for row in rows] == [*range(1, 6), *range(9, 16)]
    assert all(row["text"] == f"line {row['line']}" for row in rows)
    costs = {row["line"]: (row["self"], row["total"]) for row in rows if row["total"]}
    assert costs == {2: (10, 10), 12: (5, 75)}
    assert nestprof("lines", graph, "outer").stdout.count("...") == 1
    assert nestprof("lines", graph, "outer", "--format", "markdown").stdout.count("```") == 2
    table = csv.DictReader(nestprof("lines", graph, "outer", "--format", "csv").stdout.splitlines())
    assert [row["text"] for row in table] == [row["text"] for row in rows]
    assert "1 more function" in nestprof("lines", graph, "er$", "-n", 1).stdout


def test_the_longest_ending_is_taken_from_any_source_path(nestprof, tmp_path):
    graph = graph_of(tmp_path, tmp_path / "gone/src/a.c")
    write_source(tmp_path / "one/a.c", "wrong")
    write_source(tmp_path / "two/src/a.c", "right")
    rows = marked(nestprof, graph, "inner", "--source-path", "one", "--source-path", "two")
    assert list(rows) == ["right 20"]


@pytest.mark.parametrize("make", [lambda _: None, os.mkfifo, os.mkdir])
def test_figures_come_without_text_unless_the_file_is_regular(nestprof, tmp_path, make):
    make(tmp_path / "a.c")
    document = nestprof.json("lines", graph_of(tmp_path, "a.c"), "outer")
    assert [(row["line"], row["text"]) for row in document["rows"]] == [(2, None), (12, None)]
    assert "--source-path" in document["warnings"][0]


def test_source_is_made_printable(nestprof, tmp_path):
    (tmp_path / "a.c").write_bytes(b"\n\xc3\xa9\tx\x1b[2J\x00\xff\r\n")
    rows = marked(nestprof, graph_of(tmp_path, "a.c"), "outer")
    assert list(rows) == ["é       x\\x1b[2J\\x00\\xff"]


def test_a_file_that_is_too_short_has_changed(nestprof, tmp_path):
    graph = graph_of(tmp_path, write_source(tmp_path / "a.c", count=11))
    assert "ends before line 12" in nestprof("lines", graph, "outer").stderr


def test_a_newer_file_may_have_changed(nestprof, build_program, tmp_path):
    source = shutil.copy(support.PROGRAMS / "hot_lines.c", tmp_path)
    program = build_program(source)
    profile = nestprof.record(program)
    assert "changed" not in nestprof("lines", profile, "work").stderr
    os.utime(source, (0, profile.path.stat().st_mtime + 5))
    assert "newer than the binary" in " ".join(nestprof("lines", profile, "work").stderr.split())
    program.unlink()
    assert "newer than the run" in " ".join(nestprof("lines", profile, "work").stderr.split())


def test_what_has_no_lines_is_refused_with_the_reason(nestprof, tmp_path):
    (tmp_path / "a.folded").write_text("main;work 5\n")
    for arguments, reason in [
        (["work"], "no line information"),
        (["absent"], "no function in this profile matches"),
        (["work", "--source-path", "nowhere"], "not a directory"),
    ]:
        done = nestprof("lines", "a.folded", *arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert reason in done.stderr


def test_the_page_has_source_only_when_asked(nestprof, recording, tmp_path):
    nestprof("html", recording, "-o", "plain.html", check=True)
    nestprof("html", recording, "-o", "source.html", "--source", check=True)
    assert "heavy = burn(0.3)" not in (tmp_path / "plain.html").read_text()
    assert "heavy = burn(0.3)" in (tmp_path / "source.html").read_text()
