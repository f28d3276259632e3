"""The Python side of record() and %%nestprof: files, failures, and timers around them."""

import sys

from python_package import IMPORTABLE, notebook_python, printed_by
from timers import Table

BURN = """
import time
@nestprof.timer("burning")
def burn():
    until = time.process_time() + 0.1
    while time.process_time() < until:
        sum(range(5000))
"""


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_recordings_in_turn_hold_their_own_blocks(nestprof, each_python):
    source = f"""{BURN}
import contextlib, os
outer = nestprof.timer("outer")
with outer:
    with nestprof.record("-first.nprof") as first:
        burn()
        outer.__exit__(None, None, None)
        os.chdir("/")
    burn()
    with contextlib.suppress(KeyError), nestprof.record(first.path.with_name("second"), rate=500):
        with nestprof.stage("failing"):
            burn()
            raise KeyError
print(json.dumps([row["name"] for row in first.top(by="timer")]))"""
    folder = nestprof.directory
    assert "burning" in printed_by(each_python, source, cwd=folder)
    assert names_in(folder) == ["-first.nprof", "second"]
    first, second = Table(nestprof, folder / "-first.nprof"), Table(nestprof, "second")
    assert first.calls == {"burning": 1}
    assert "outer" not in first.blamed
    assert second.calls == {"failing": 1, "failing/burning": 1}


def test_what_cannot_be_recorded_is_refused_before_the_block(tmp_path):
    source = """
def refusal(*arguments, **options):
    try:
        with nestprof.record(*arguments, **options):
            sys.exit("the block ran")
    except Exception as error:
        return f"{type(error).__name__}: {error}"
found = [refusal("absent/a.nprof"), refusal("."), refusal(rate=0)]
with nestprof.record():
    found.append(refusal("inner.nprof"))
    with nestprof.timer("goes on"):
        pass
timers = nestprof.load("python.nprof").timers(threshold=0)
print(json.dumps([found, [row["name"] for row in timers]]))
"""
    found, timers = printed_by(sys.executable, source, cwd=tmp_path)
    assert found == [
        f"FileNotFoundError: [Errno 2] No such file or directory: '{tmp_path}/absent/a.nprof'",
        f"IsADirectoryError: [Errno 21] Is a directory: '{tmp_path}'",
        "ValueError: rate must be from 1 to 10000 samples a second, not 0",
        "Error: a recording is open already, and a process can have only one",
    ]
    assert "goes on" in timers
    assert names_in(tmp_path) == ["python.nprof"]


def test_the_data_stays_when_the_file_cannot_be_written(nestprof):
    source = """
import os, signal
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
try:
    with nestprof.record("a.nprof"), nestprof.timer("kept"):
        os.mkdir("a.nprof")
except nestprof.Error as error:
    print(json.dumps(str(error)))"""
    message = printed_by(sys.executable, source, cwd=nestprof.directory)
    (directory,) = nestprof.directory.glob("a-*.nprof.d")
    assert message.endswith(f"What was recorded is in {directory}")
    assert Table(nestprof, directory).calls == {"kept": 1}


def test_under_the_launcher_a_block_is_a_timer(nestprof):
    source = f"import nestprof{BURN}with nestprof.record('a.nprof'): burn()"
    recording = nestprof.record(sys.executable, "-c", source, env=IMPORTABLE)
    assert "ProfileWarning: this process is recorded already" in recording.stderr
    assert Table(nestprof, recording).calls == {"a.nprof": 1, "a.nprof/burning": 1}
    assert names_in(nestprof.directory) == [recording.path.name]


def test_the_magic_in_ipython(nestprof):
    cells = [
        "%load_ext nestprof\nimport nestprof" + BURN,
        "%%nestprof\nburn()\nanswer = 6\nanswer * 7",
        "%%nestprof -q -o 'b c.nprof' --rate 500\nburn()\n{}['absent']",
        "%%nestprof --joy\nanswer = 0",
        "answer",
    ]
    source = """
from IPython import InteractiveShell
from IPython.utils.capture import capture_output
shell, found = InteractiveShell.instance(), []
for cell in sys.argv[1:]:
    with capture_output(display=False) as output:
        done = shell.run_cell(cell, store_history=True)
    found.append([done.result, type(done.error_in_exec).__name__, output.stdout + output.stderr])
print(json.dumps(found))"""
    env = {"IPYTHONDIR": nestprof.directory / "ipython"}
    found = printed_by(notebook_python(), source, *cells, cwd=nestprof.directory, env=env)
    _, good, failing, misused, after = found
    assert good[:2] == [42, "NoneType"]
    assert "wall time" in good[2] and "burning" in good[2]
    assert failing[1] == "KeyError" and "wall time" not in failing[2]
    assert misused[1] == "UsageError" and "--joy" in misused[2]
    assert after[0] == 6
    for file in ("cell.nprof", "b c.nprof"):
        assert Table(nestprof, file).calls == {"burning": 1}
    assert "burn" in nestprof.rows("cell.nprof")


def test_lines_of_a_cell_have_their_text(nestprof):
    source = f"""
import warnings
from IPython import InteractiveShell
shell = InteractiveShell.instance()
if sys.argv[1:]:  # as ipykernel names a cell
    shell.compile.get_code_name = lambda raw, code, number: f"/no/ipykernel_1/{{number}}.py"
shell.run_cell("import nestprof" + {BURN!r}, store_history=True)
with nestprof.record() as profile:
    shell.user_ns["burn"]()
rows = profile.lines("^burn$")
page = profile.html("p.html", source=True).read_text()
texts = [" ".join(row["text"] or "" for row in rows), profile.text("lines", "^burn$"), page]
print(json.dumps([["sum(range(5000))" in text for text in texts], rows.document["warnings"]]))"""
    env = {"IPYTHONDIR": nestprof.directory / "ipython"}
    for words in ([], ["kernel"]):
        shown, said = printed_by(notebook_python(), source, *words, cwd=nestprof.directory, env=env)
        assert shown == [True] * 3
        assert not [text for text in said if "Cannot read" in text or "newer" in text]
