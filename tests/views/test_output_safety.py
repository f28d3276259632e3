"""Names stay text: for a terminal, a spreadsheet, a shell, and the programs that we start."""

import csv
import io
import json
import os
import re
import shlex
import shutil

import pytest

from made_profiles import plain_names, random_profile
from profilers import need
from support import BINARY, execute, require

# C0, C1 as a character and as a stray byte, and every mark that reorders text.
ESCAPES = "\x1b]0;t\x07\r\n\t\x08\x7f\x9b\udc9b\u061c\u200e\u200f\u202e\u2066\u2028"
CONTROL = re.compile(
    "[\0-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\udc80-\udcff]"
)
FORMULAS = ["=", "+", "-", "@", " =", "\t=", "\uff1d", "a;=", "a,=", 'a",=', '"=', "a\n="]
SHELL = "$(touch ran)`touch ran`;touch ran;'\"|touch ran&%p\\"
GROUPINGS = ["line", "file", "class", "module", "timer", "stage", "thread", "caller"]
TABLES = [
    *([view, "P"] for view in ("report", "top", "tree", "timers", "ranks", "info")),
    *(["top", "P", "--by", grouping] for grouping in GROUPINGS),
    ["top", "P", "--full-names"],
    ["top", "P", "--metric", "time"],
    ["tree", "P", "--inverted"],
    ["timers", "P", "--functions"],
    ["callers", "P", "function"],
    ["lines", "P", "function"],
    ["diff", "P", "Q"],
    ["scale", "P", "Q"],
]
EXPORTS = ["petsc-xml", "petsc-csv", "callgrind", "folded", "speedscope"]


def make_pair(directory, decorate, file_names=("p", "q")):
    """Two profiles in which every text has been through `decorate`, as P and Q."""

    def names(kind, count):
        return [decorate(name) for name in plain_names(kind, count)]

    for ranks, name in zip((2, 4), file_names, strict=True):
        random_profile(ranks, names, ranks=ranks, decorate=decorate).write(directory / name)
    return {"P": f"./{file_names[0]}", "Q": f"./{file_names[1]}"}


def fill(words, files):
    return [files.get(word, word) for word in words]


def with_escapes(word):
    return f"{ESCAPES}{word}{ESCAPES}"


@pytest.fixture
def escaping(tmp_path):
    return make_pair(tmp_path, with_escapes, (with_escapes("p"), with_escapes("q")))


def assert_inert(nestprof, *words, status=0, **options):
    done = nestprof(*words, text=False, **options)
    text = (done.stdout + done.stderr).decode(errors="surrogateescape")
    assert done.returncode == status, (words, text)
    assert not CONTROL.search(text), (words, text)
    return text


@pytest.mark.parametrize("format", ["text", "markdown", "csv", "json"])
def test_no_view_passes_on_a_control_character(nestprof, escaping, format):
    for words in TABLES:
        for width in (60, 400) if format == "text" else (80,):
            text = assert_inert(
                nestprof, *fill(words, escaping), "--format", format, env={"COLUMNS": width}
            )
            assert "1b" in text, words


def test_json_keeps_the_characters_that_it_escapes(nestprof, escaping):
    assert with_escapes("function1").replace("\udc9b", "\ufffd") in nestprof.rows(escaping["P"])


def test_no_export_or_picture_passes_on_a_control_character(nestprof, escaping):
    require("dot")
    for to in EXPORTS:
        assert_inert(nestprof, "convert", escaping["P"], "--to", to)
    for to in ("pprof", "simpleprofiler", "nprof"):
        assert_inert(nestprof, "convert", escaping["P"], "--to", to, "-o", with_escapes(to))
    for picture in ("flame", "graph", "html"):
        assert_inert(nestprof, picture, escaping["P"], "-o", "-")


def test_no_error_passes_on_a_control_character(nestprof, tmp_path, escaping):
    odd, profile = with_escapes("odd"), escaping["P"]
    (tmp_path / f"bad{odd}").write_bytes(os.fsencode(f"events: Ir\nfn=(1)\n{odd}"))
    mistakes = [[odd], ["top", odd], ["top", f"bad{odd}"], ["top", profile, f"--{odd}"]]
    mistakes += [["top", profile, f"--{name}", odd] for name in ("metric", "by", "where", "rank")]
    mistakes += [["top", profile, "--match", f"({odd}"], ["pack", odd], ["help", odd]]
    mistakes += [["html", profile, "-o", f"{odd}/a"], ["run", "-o", f"{odd}/a", "true"]]
    for words in mistakes:
        assert_inert(nestprof, *words, status=2)
    assert_inert(nestprof, "run", odd, status=127)
    assert_inert(nestprof, "top", profile, "--under", odd)


def test_a_run_with_control_characters_everywhere(nestprof, tmp_path, build_program):
    odd = with_escapes("odd")
    program = shutil.copy(build_program("tool_subject.c"), tmp_path / odd)
    assert "x1b" in assert_inert(nestprof, "run", "--label", f"{odd}={odd}", program, 0, odd)
    assert "x1b" in assert_inert(nestprof, "info", f"{odd}.nprof")


def test_markdown_holds_no_markup_from_a_name(nestprof, tmp_path):
    files = make_pair(tmp_path, lambda word: f"<img src=x>![{word}](x)|")
    for words in TABLES:
        text = nestprof(*fill(words, files), "--format", "markdown", check=True).stdout
        prose = re.sub(r"(?ms)^    .*?$|^```.*?^```", "", text)  # code is shown as it is
        assert not re.search(r"<img|!\[|\)\|", prose), words


def is_formula(cell):
    starts = cell.lstrip(' \t\r"').startswith(("=", "+", "-", "@", "\uff1d"))
    return starts and not re.fullmatch(r"-[\d.e+-]+", cell)


@pytest.mark.parametrize("start", FORMULAS)
def test_no_csv_cell_is_a_formula(nestprof, tmp_path, start):
    files = make_pair(tmp_path, lambda word: f"{start}SUM({word})", ("=p", "=q"))
    files = {key: name.removeprefix("./") for key, name in files.items()}
    commands = [[*words, "--format", "csv"] for words in TABLES]
    commands += [["convert", "P", "--to", "petsc-csv", "--metric", m] for m in ("time", "cpu")]
    for words in commands:
        text = nestprof(*fill(words, files), check=True).stdout
        for delimiter in ",;":  # the second where the comma is the decimal sign
            cells = [c for row in csv.reader(io.StringIO(text), delimiter=delimiter) for c in row]
            assert not list(filter(is_formula, cells)), words


@pytest.mark.parametrize("file", [SHELL, "-n", "--output=x"])
def test_the_suggested_command_is_safe_to_paste(nestprof, tmp_path, file):
    make_pair(tmp_path, lambda word: f"--{word}{SHELL}", (file, "q"))
    report = json.loads(nestprof("report", "--format", "json", "--", file, check=True).stdout)
    command = report["next"].replace("nestprof", shlex.quote(str(BINARY)), 1)
    assert execute(["sh", "-c", command], cwd=tmp_path).stdout
    assert not (tmp_path / "ran").exists()


def test_names_add_nothing_to_a_graph(nestprof, tmp_path):
    make_pair(tmp_path, lambda word: f'{word}\\" image="x"]; added [a="\\N')
    nestprof("graph", "p", "-o", "g.dot", "--title", '"; added; "\\', check=True)
    nodes = json.loads(execute([require("dot"), "-Tjson", tmp_path / "g.dot"]).stdout)["objects"]
    assert nodes and not [node for node in nodes if "image" in node or node["name"] == "added"]
    nestprof("graph", "p", f"--output=-o{SHELL}.png", check=True)
    assert {path.name for path in tmp_path.iterdir()} == {"p", "q", "g.dot", f"-o{SHELL}.png"}


@pytest.mark.parametrize("tool", ["callgrind", "gperftools", "perf"])
def test_names_are_neither_code_nor_options_for_a_tool(nestprof, tmp_path, build_program, tool):
    need(tool)
    name = f"--version{SHELL}"
    shutil.copy(build_program("tool_subject.c"), tmp_path / name)
    settings = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = nestprof("run", "--with", tool, "--", name, 7, "--help", env=settings)
    assert done.returncode == 7, done.stderr
    assert nestprof.json("info", f"./{name}.nprof")["command"]
    assert all(path.name.startswith(name) for path in tmp_path.iterdir())


def test_names_are_not_code_for_mpirun(nestprof, tmp_path):
    launch = [require("mpiexec.openmpi"), "-n", 2, "--oversubscribe"]
    done = nestprof("run", "-o", SHELL, "--label", f"a={SHELL}", *launch, "echo", SHELL, check=True)
    assert done.stdout.splitlines() == [SHELL] * 2
    assert [path.name for path in tmp_path.iterdir()] == [SHELL]
