"""nestprof.load(): every view gives what the command does."""

import shutil
import sys

import pytest

import offered
from python_package import notebook_python, printed_by

FLAME, SERIAL = offered.FIXTURES / "flame.nprof", offered.FIXTURES / "serial.nprof"
VIEWS = {
    "report()": ["report", FLAME],
    "top(under='chem', n=2, no_inline=True, reverse=False, stat=None)": [
        *("top", FLAME, "--under", "chem", "-n", 2, "--no-inline")
    ],
    "top(rank=range(2), where='self > 1%')": ["top", FLAME, "--rank=0,1", "--where=self > 1%"],
    "tree(inverted=True, threshold=0.5)": ["tree", FLAME, "--inverted", "--threshold", 0.5],
    "timers(functions=True)": ["timers", FLAME, "--functions"],
    "callers('^react$')": ["callers", FLAME, "^react$"],
    "lines('^react$', source_path=['/', '.'])": ["lines", FLAME, "^react$"],
    "ranks()": ["ranks", FLAME],
    "info()": ["info", FLAME],
    "diff(sys.argv[2], tree=True)": ["diff", FLAME, SERIAL, "--tree"],
    "scale(nestprof.load(sys.argv[2]))": ["scale", FLAME, SERIAL],
}


def test_views_are_those_of_the_command(nestprof, each_python):
    calls = ", ".join(f"profile.{call}" for call in VIEWS)
    source = f"""
profile = nestprof.load(sys.argv[1])
print(json.dumps([(rows, rows.document) for rows in [{calls}]]))"""
    found = printed_by(each_python, source, FLAME, SERIAL, cwd=nestprof.directory)
    for (rows, document), command in zip(found, VIEWS.values(), strict=True):
        assert document == nestprof.json(*command)
        assert rows
        field = {"info": None, "ranks": "ranks"}.get(command[0], "rows")
        assert rows == (document[field] if field else [document])


def test_the_views_of_waiting(nestprof):
    recording = nestprof.record("sleep", "0.2")
    source = """
profile = nestprof.load(sys.argv[1])
print(json.dumps({view: getattr(profile, view)() for view in ("waits", "threads", "io")}))"""
    for view, rows in printed_by(sys.executable, source, recording).items():
        assert rows == nestprof.json(view, recording)["rows"]


def test_the_timeline_as_text(nestprof):
    stored = offered.FIXTURES.with_name("v2") / "timeline.nprof"
    source = "print(json.dumps(nestprof.load(sys.argv[1]).text('timeline')))"
    assert printed_by(sys.executable, source, stored) == nestprof("timeline", stored).stdout


def test_every_view_has_a_method_and_every_switch_is_known(nestprof):
    source = "print(json.dumps([dir(nestprof.Profile), list(nestprof._options.SWITCHES)]))"
    methods, switches = printed_by(sys.executable, source)
    views = set(offered.commands(nestprof)) - {"run", "pack"}
    assert views <= set(methods)
    options = [option for view in views for option in offered.options(nestprof, view)]
    assert {long[2:] for _, long, value in options if not value} == {*switches, "vs", "watch"}


def test_text_is_never_an_option(tmp_path):
    (tmp_path / "--help").write_text("main;--reverse 3\nmain;-n $(x) 2\n")
    source = """
import os
profile = nestprof.load("--help")
os.chdir("/")
views = [profile.top(match="--reverse"), profile.top(match="-n "), profile.callers("--reverse")]
print(json.dumps([[row["name"] for row in rows] for rows in views]))"""
    found = printed_by(sys.executable, source, cwd=tmp_path)
    assert found == [["--reverse"], ["-n $(x)"], ["--reverse", "main"]]


FAILURES = {
    "load('absent')": ("ProfileNotFoundError", "absent"),
    "load('damaged.nprof')": ("Error", "damaged.nprof"),
    "load('good.nprof').top(undr='a')": ("Error", "top has no option --undr"),
    "load('good.nprof').top(metric='joy')": ("Error", "joy"),
    "load('good.nprof').top(under=True)": ("TypeError", "under takes text or a number"),
    "load('good.nprof').top(under=['a', 'b'])": ("TypeError", "under takes one value"),
    "load('good.nprof').top(format='csv')": ("TypeError", "'format' is no option"),
    "load('good.nprof').text('run')": ("Error", "there is no view 'run'"),
    "load('good.nprof').flame('absent/a.svg')": ("Error", "absent/a.svg"),
}


@pytest.mark.parametrize("call", FAILURES)
def test_a_failure_says_why(tmp_path, call):
    shutil.copy(FLAME, tmp_path / "good.nprof")
    (tmp_path / "damaged.nprof").write_bytes(FLAME.read_bytes()[:200])
    source = f"""
try:
    nestprof.{call}
except Exception as error:
    print(json.dumps([type(error).__name__, str(error)]))"""
    kind, message = printed_by(sys.executable, source, cwd=tmp_path)
    assert kind == FAILURES[call][0]
    assert FAILURES[call][1] in message


def test_a_profile_gives_each_of_its_warnings_once(nestprof):
    recording = nestprof.record("sh", "-c", "kill -9 $$", check=False)
    source = """
import warnings
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    profile = nestprof.load(sys.argv[1])
    profile.info(), profile.info()
print(json.dumps([str(each.message) for each in caught]))"""
    wanted = nestprof.json("info", recording)["warnings"]
    assert wanted
    assert printed_by(sys.executable, source, recording) == wanted


def test_files_for_people_and_tools_and_a_diff_that_trips(tmp_path):
    (tmp_path / "old").write_text("main;solve 1000\n")
    (tmp_path / "new").write_text("main;solve 2000\n")
    source = """
old = nestprof.load("old")
paths = [old.html("-a.html"), old.flame("a.svg", title="-t"), old.convert("a", to="speedscope")]
texts = [old.text("callers", "solve"), *(path.read_text() for path in paths)]
print(json.dumps([texts, [old.diff(new, fail_over="5%").tripped for new in ("new", old)]]))"""
    texts, tripped = printed_by(sys.executable, source, cwd=tmp_path)
    assert all("solve" in text for text in texts)
    assert tripped == [True, False]


def test_pandas(nestprof):
    source = """
profile = nestprof.load(sys.argv[1])
assert "pandas" not in sys.modules
frame, empty = profile.top().to_pandas(), profile.top(where="self < 0").to_pandas()
print(json.dumps([frame.set_index("name")["self"].to_dict(), frame["self"].dtype.kind, len(empty)]))
"""
    wanted = {row["name"]: row["self"] for row in nestprof.json("top", FLAME)["rows"]}
    assert printed_by(notebook_python(), source, FLAME) == [wanted, "f", 0]
