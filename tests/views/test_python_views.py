"""What the views show of a Python program."""

import gzip
import json
import re
import sys
from pathlib import Path

import pytest

import pythons

SCRIPT = Path(__file__).parent / "programs" / "python_mixed.py"
INTERPRETER = re.compile(
    r"^(_?PyEval_|_?PyObject_|Py_Run|pymain|_start$|__libc_start|ffi_|_find_and_load|python3.*\+0x)"
)
CRUNCHERS = """
import threading, time
def crunch():
    end = time.thread_time() + 0.3
    while time.thread_time() < end:
        for i in range(50_000): pass
for _ in range(3):
    threading.Thread(target=crunch).start()
"""


def line_of(mark):
    return 1 + [line.endswith(mark) for line in SCRIPT.read_text().splitlines()].index(True)


def paths_in(nestprof, profile, *options):
    path, paths = [], []
    for row in nestprof.json("tree", profile, "--threshold", 0, *options)["rows"]:
        path[row["depth"] :] = [row["name"]]
        paths.append(tuple(path))
    return paths


@pytest.fixture(scope="module", params=[pythons.OLDEST, pythons.DEBIAN, pythons.NEWEST])
def mixed(request, module_nestprof):
    return module_nestprof.record(pythons.python(request.param), SCRIPT)


def test_a_function_has_its_qualified_name_file_and_line(nestprof, mixed):
    row = nestprof.rows(mixed)["Fitter.residuals"]
    assert (row["kind"], row["module"], row["file"]) == ("function", SCRIPT.name, str(SCRIPT))
    assert row["self"] > 0.7 * row["total"]
    assert row["line"] in (line_of("HOT") - 1, line_of("HOT"))
    for view in ("report", "top", "tree"):
        assert re.search(r"Fitter.residuals +python_mixed.py:1[45]", nestprof(view, mixed).stdout)
    assert "self.last = (i * i)" in nestprof("lines", mixed, "residuals").stdout
    assert "Fitter" in nestprof.rows(mixed, "--by", "class")


@pytest.mark.parametrize("metric", ["cpu", "wall"])
def test_the_interpreter_is_folded_away(nestprof, mixed, metric):
    paths = paths_in(nestprof, mixed, "--metric", metric)
    assert ("<module>", "Fitter.residuals") in paths
    assert any(path[:2] == ("<module>", "compress") and "deflate" in path for path in paths)
    assert not [path for path in paths if "<module>" in path and any(map(INTERPRETER.search, path))]


def test_the_collector_has_a_row(nestprof, mixed):
    assert ("<module>", "collect", "[garbage collector]") in paths_in(nestprof, mixed)


def test_waits_have_their_kind_and_the_users_function(nestprof, mixed):
    rows = nestprof.json("waits", mixed, "--thread", 0, "-n", 0)["rows"]
    found = {(row["activity"], row["name"]) for row in rows}
    assert found >= {("sleep", "clone"), ("threads", "await_sleeper"), ("lock", "contend")}
    assert not any("Thread." in (row["name"] or "") for row in rows)


@pytest.mark.parametrize(("package", "activity"), [("joblib", "threads"), ("other", "sleep")])
def test_joblib_sleeps_to_await_its_workers(nestprof, tmp_path, package, activity):
    folder = tmp_path / "site-packages" / package
    folder.mkdir(parents=True)
    source = "import time\nclass Parallel:\n    def _retrieve(self): time.sleep(0.5)\n"
    (folder / "parallel.py").write_text(source)
    script = f"import {package}.parallel as p\np.Parallel()._retrieve()"
    recording = nestprof.record(sys.executable, "-c", script, env={"PYTHONPATH": folder.parent})
    budget = nestprof.json("waits", recording)["budget"]
    assert max(("threads", "sleep"), key=budget.get) == activity


@pytest.mark.parametrize("format", ["folded", "speedscope", "callgrind", "pprof"])
def test_exports_have_python_frames(nestprof, mixed, tmp_path, format):
    nestprof("convert", mixed, "--to", format, "-o", tmp_path / "out", check=True)
    data = (tmp_path / "out").read_bytes()
    data = gzip.decompress(data) if format == "pprof" else data
    assert b"Fitter.residuals" in data and b"PyEval_EvalFrame" not in data


def test_speedscope_gets_python_lines(nestprof, mixed, tmp_path):
    nestprof("convert", mixed, "--to", "speedscope", "-o", tmp_path / "out", check=True)
    frames = json.loads((tmp_path / "out").read_text())["shared"]["frames"]
    assert {"name": "Fitter.residuals", "file": str(SCRIPT), "line": line_of("HOT")} in frames
    there, here = (nestprof.rows(path)["Fitter.residuals"] for path in (tmp_path / "out", mixed))
    assert there["total"] == pytest.approx(here["total"], abs=1e-6)


@pytest.mark.parametrize("version", [pythons.DEBIAN, pythons.NEWEST])
def test_waiting_for_the_gil_is_a_lock(nestprof, version):
    recording = nestprof.record(pythons.python(version), "-c", CRUNCHERS)
    rows = nestprof.json("waits", recording)["rows"]
    assert ("lock", "crunch", "[GIL]") in [(r["activity"], r["name"], r["call"]) for r in rows]


def test_diff_blames_the_function_that_has_the_generator_expression(nestprof):
    script = "def cut(n): return sum(i * i % 5 for i in range(n))\ncut({})"
    old, new = (nestprof.record(sys.executable, "-c", script.format(n)) for n in (1, 8_000_000))
    assert nestprof.json("diff", old, new)["rows"][0]["name"] == "cut"


@pytest.mark.parametrize("library", ["-l:libpython3.{}.so", "-l:libpython3.{}.a"])
def test_a_host_program_keeps_its_own_frames(nestprof, build_program, require, library):
    require("python3-embed")
    flags = [
        "-no-pie",
        "-rdynamic",
        library.format(sys.version_info.minor),
        "-lm",
        "-lz",
        "-lexpat",
    ]
    paths = paths_in(nestprof, nestprof.record(build_program("python_steered.c", flags)))
    assert ("main", "run_script", "<module>", "steer", "host_kernel") in [p[-5:] for p in paths]


def test_an_old_python_gives_native_stacks_and_one_note(nestprof):
    recording = nestprof.record(pythons.python("3.8"), "-c", "sum(i for i in range(5_000_000))")
    top = nestprof.json("top", recording, "-n", 0)
    assert len([text for text in top["warnings"] if "older than 3.9" in text]) == 1
    assert "_PyEval_EvalFrameDefault" in [row["name"] for row in top["rows"]]
