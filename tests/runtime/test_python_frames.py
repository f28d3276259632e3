"""Python's frames, with their lines, in their true order among the native ones."""

import ast
import itertools
import re
import sysconfig
from pathlib import Path

import pytest

import pythons
from support import ROOT, execute, require

SCENES = Path(__file__).parent / "programs" / "python_stacks.py"
DEBIAN = pythons.python(pythons.DEBIAN)
BURN = """
import time
def burn(seconds=0.2):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for i in range(1000): pass
"""


def stacks(nestprof, profile, *options):
    """Each sampled stack, as names from the outermost on, with its seconds."""
    path = []
    for row in nestprof.json("tree", profile, *options, "--threshold", 0, "-n", 0)["rows"]:
        path[row["depth"] :] = [row["name"]]
        if row["self"] and path[-1] not in ("[unsampled]", "[kernel]", "[nestprof]"):
            yield list(path), row["self"]


def callers_of(nestprof, profile, name):
    """The paths that lead to a function, without the frames that stand for something else."""
    paths = (path[: path.index(name)] for path, _ in stacks(nestprof, profile) if name in path)
    return {tuple(step for step in path if not step.startswith("[")) for path in paths}


class Scenes:
    """Which stacks python_stacks.py can have. A step is a name, a file and a line."""

    NATIVE_CALLS = {"native_outer": ["native_inner"], "native_inner": ["middle", "innermost"]}

    def __init__(self):
        source = SCENES.read_text()
        self.lines = ["", *source.splitlines()]
        self.spans = {"<module>": range(len(self.lines))} | {
            node.name: range(node.lineno, node.end_lineno + 1)
            for node in ast.walk(ast.parse(source))
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        }

    @staticmethod
    def steps(path):
        found = (re.fullmatch(r"(\S+) (\S+):(\d+)|(\S+).*", name) for name in path)
        steps = [((m[1] or m[4]).split(".")[-1], m[2] or "", int(m[3] or 0)) for m in found]
        files = (SCENES.name, "python_relay.c", "first.py", "other.py")
        steps = [step for step in steps if step[1] in files]
        starts = [i for i, step in enumerate(steps) if step[0] == "in_thread"]
        return steps[starts[0] :] if starts else steps  # a thread may hang under its creator

    def allows(self, caller, callee):
        name, file, line = caller
        if file != SCENES.name:
            return callee[0] in self.NATIVE_CALLS.get(name, [])
        allowed = self.lines[line].partition("# -> ")[2].split()
        is_entered = callee[0] in ("one", "two") and callee[2] <= 1
        return (
            callee[0] in allowed
            or "{}@{}:{}".format(*callee) in allowed
            or (is_entered and allowed and allowed[-1].startswith("{}@{}".format(*callee)))
        )

    def is_exact(self, steps):
        return (
            "repeat" in (step[0] for step in steps)
            and steps[0][0] in ("<module>", "in_thread")
            and all(n in self.spans.get(name, ()) for name, file, n in steps if file == SCENES.name)
            and all(self.allows(*pair) for pair in itertools.pairwise(steps))
        )


def test_stacks_are_exact_in_order_and_line(nestprof, build_program, each_python, soaking):
    relay = build_program("python_relay.c", shared=True)
    seconds = 3 if soaking else 0.2
    profile = nestprof.record(each_python, SCENES, relay, seconds, options=["--rate", 1000])
    scenes, seen, wrong, total = Scenes(), set(), {}, 0
    for path, cost in stacks(nestprof, profile, "--by", "line", "--under", "^scene$"):
        steps = scenes.steps(path)
        total += cost
        seen |= {step[0] for step in steps}
        if not scenes.is_exact(steps):
            wrong[tuple(path)] = cost
    assert seen >= {"spin", "middle", "produce", "outer_task", "fail", "two"}
    assert seen >= {"in_thread", "in_child"}
    by_chance = 0.024  # six ticks: only a soak has the samples to show a share so small
    assert sum(wrong.values()) <= 0.005 * total + by_chance, wrong


def test_offsets_agree_with_the_headers(build_program, each_python):
    ask = "import sysconfig; print(sysconfig.get_path('include'))"
    headers = Path(execute([each_python, "-c", ask]).stdout.strip())
    require(str(headers / "Python.h"))
    flags = [f"-I{headers}", f"-I{headers}/internal", f"-I{ROOT}/src"]
    library = build_program("python_offsets.c", flags, shared=True)
    check = "import ctypes, sys; sys.exit(ctypes.PyDLL(sys.argv[1]).count_wrong_offsets())"
    execute([each_python, "-c", check, library])


def test_names_in_any_script_and_from_any_string(nestprof):
    source = f"""{BURN}
class Text(str): pass
name, file = Text("größe_λ_𠮷"), Text("données.py")
burn.__code__ = burn.__code__.replace(co_qualname=name, co_filename=file)
burn()"""
    rows = nestprof.rows(nestprof.record(DEBIAN, "-c", source))
    assert rows["größe_λ_𠮷"]["module"] == "données.py"


def test_a_line_table_longer_than_a_record(nestprof, tmp_path):
    (tmp_path / "long.py").write_text(BURN + "x = 1 + len([])\n" * 3000 + "burn()\n")
    profile = nestprof.record(DEBIAN, "long.py")
    paths = [path for path, _ in stacks(nestprof, profile, "--by", "line")]
    callers = {a for path in paths for a, b in itertools.pairwise(path) if b.startswith("burn ")}
    assert callers == {"<module> long.py:3007"}


def test_deep_recursion_keeps_the_innermost_frames(nestprof, each_python):
    source = f"""{BURN}
import sys
sys.setrecursionlimit(5000)
def down(depth): return down(depth - 1) if depth else burn(0.1)
down(3000)"""
    profile = nestprof.record(each_python, "-c", source)
    paths = [path for path, _ in stacks(nestprof, profile) if "burn" in path]
    assert paths
    for path in paths:
        assert path[0] == "[truncated]"
        assert path[path.index("burn") - 100 : path.index("burn")] == ["down"] * 100


def test_a_subinterpreter_runs_under_its_caller(nestprof, each_python):
    source = f"""
try: import _interpreters as interpreters
except ImportError: import _xxsubinterpreters as interpreters
def enter(other): interpreters.run_string(other, {BURN + "burn(0.1)"!r})
other = interpreters.create()
enter(other)
interpreters.destroy(other)"""
    paths = callers_of(nestprof, nestprof.record(each_python, "-c", source), "burn")
    assert paths
    assert {(*path[:2], path[-1]) for path in paths} == {("<module>", "enter", "<module>")}


def test_greenlets_keep_their_own_frames(nestprof):
    require("greenlet")
    source = f"""{BURN}
from greenlet import greenlet
def ping():
    for _ in range(200): burn(0.0005); second.switch()
def pong():
    while True: burn(0.0005); first.switch()
first, second = greenlet(ping), greenlet(pong)
first.switch()"""
    paths = callers_of(nestprof, nestprof.record(DEBIAN, "-c", source), "burn")
    assert {path[-1] for path in paths} == {"ping", "pong"}
    assert not any("ping" in path and "pong" in path for path in paths)


def test_daemon_threads_outlive_the_interpreter(nestprof, each_python, soaking):
    source = """
import hashlib, threading, time
def down(depth): return down(depth - 1) if depth else hashlib.pbkdf2_hmac("sha1", b"", b"", 10**9)
for _ in range(3): threading.Thread(target=down, args=[300], daemon=True).start()
time.sleep(0.05)
print("done")"""
    for _ in range(50 if soaking else 1):
        assert (
            nestprof.record(each_python, "-c", source, options=["--rate", 10000]).stdout == "done\n"
        )


def test_a_libpython_that_is_loaded_later(nestprof, build_program):
    library = require(
        f"{sysconfig.get_config_var('LIBDIR')}/{sysconfig.get_config_var('LDLIBRARY')}"
    )
    host = build_program("python_host.c", "-ldl")
    paths = callers_of(nestprof, nestprof.record(host, library, BURN + "burn(0.1)"), "burn")
    assert {path[-3:] for path in paths} == {("main", "run_python", "<module>")}


def test_no_python_shows_the_interpreter(nestprof):
    rows = nestprof.rows(nestprof.record(DEBIAN, "-c", BURN + "burn()", options=["--no-python"]))
    assert "_PyEval_EvalFrameDefault" in rows
    assert "burn" not in rows


@pytest.mark.parametrize(
    "flag",
    ["-DPYPY", *(f"-DVERSION=0x03{minor:02x}00f0" for minor in (8, 11, 14, 40))],
)
def test_an_unknown_python_gives_native_stacks_and_one_note(nestprof, build_program, flag):
    profile = nestprof.record(build_program("python_pretender.c", [flag, "-rdynamic"]))
    assert {path[-1] for path in callers_of(nestprof, profile, "_PyEval_EvalFrameDefault")} == {
        "main"
    }
    warnings = nestprof.json("report", profile)["warnings"]
    assert sum("Python" in str(warning) for warning in warnings) == 1
