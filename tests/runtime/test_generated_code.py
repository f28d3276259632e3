"""Code that is compiled while the program runs has its names, and stacks pass through it."""

import os
import re
import shutil
from pathlib import Path

import pytest

import conda_forge
import pythons
from support import execute

ADDRESS = "200000000000"  # of tiny_jit's outer function
INNER = "200000000100"
WAYS = ["map", "dump", "gdb"]


@pytest.fixture
def tiny_jit(nestprof, build_program):
    """Records it, perhaps after shell commands in its process, and removes what it leaves."""

    def record(*arguments, before=":", **options):
        script = f'map=/tmp/perf-$$.map; rm -f $map; {before}; exec "$@"'
        run = nestprof.record(
            "sh", "-c", script, "sh", build_program("tiny_jit.c"), *arguments, **options
        )
        pid, *seconds = run.stdout.split()
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
        return run, [float(each) for each in seconds]

    return record


def stacks_with(nestprof, run, name):
    """The stacks that hold the function, as lists of names."""
    folded = nestprof("convert", run, "--to", "folded", check=True).stdout
    stacks = [line.rpartition(" ")[0].split(";") for line in folded.splitlines()]
    found = [stack for stack in stacks if name in stack]
    assert found, folded
    return found


def about(seconds):
    return pytest.approx(seconds, abs=0.1 + 0.05 * seconds)


@pytest.mark.parametrize("way", WAYS)
def test_reused_addresses_have_the_name_of_their_time(nestprof, tiny_jit, way):
    run, seconds = tiny_jit(way, "first", "second")
    rows = nestprof.rows(run)
    for stem, expected in zip(["first", "second"], seconds, strict=True):
        assert rows[f"{stem}_inner"]["total"] == about(expected)
    paths = {
        tuple(stack[: stack.index("work")][-3:]) for stack in stacks_with(nestprof, run, "work")
    }
    assert paths == {("main", f"{stem}_outer", f"{stem}_inner") for stem in ["first", "second"]}


@pytest.mark.parametrize("way", WAYS)
def test_names_outlive_a_killed_process(nestprof, tiny_jit, way):
    run, (seconds,) = tiny_jit(way, "first", "kill", check=False)
    assert nestprof.rows(run)["first_outer"]["total"] == about(seconds)


@pytest.mark.parametrize("way", ["dump", "gdb"])
def test_a_forked_child_s_code_replaces_its_parent_s(nestprof, tiny_jit, way):
    run, (_, seconds) = tiny_jit(way, "first", "fork", "second")
    assert nestprof.rows(run)["second_inner"]["total"] == about(seconds)


def test_a_jitdump_gives_lines(nestprof, tiny_jit):
    run, _ = tiny_jit("dump", "first")
    lines = nestprof("lines", run, "first_inner", check=True).stdout
    assert "/a.tiny" in lines
    assert re.search(r"\b17\b", lines)


def test_a_map_that_is_written_afterwards_still_names(nestprof, tiny_jit):
    run, (seconds,) = tiny_jit("late-map", "first")
    assert nestprof.rows(run)["first_inner"]["total"] == about(seconds)


STALE = f"echo {ADDRESS} 1000 stale >$map"


def test_an_older_process_s_map_is_not_believed(nestprof, tiny_jit):
    run, _ = tiny_jit("none", "first", before=STALE)
    rows = nestprof.rows(run)
    assert "[unknown code]" in rows
    assert "stale" not in rows


def test_what_is_added_to_an_older_map_is_believed(nestprof, tiny_jit):
    run, _ = tiny_jit("late-map", "first", before=STALE)
    rows = nestprof.rows(run)
    assert "first_inner" in rows
    assert "stale" not in rows


@pytest.mark.parametrize(
    "plant", [": >$map; chown 65534 $map", ": >elsewhere; ln -s $PWD/elsewhere $map"]
)
def test_a_planted_map_is_not_believed(nestprof, tiny_jit, plant):
    if os.geteuid():
        pytest.skip("giving a file away needs root")
    run, _ = tiny_jit("map", "first", before=plant)
    rows = nestprof.rows(run)
    assert "[unknown code]" in rows
    assert "first_inner" not in rows


def test_a_map_may_be_spelled_in_other_ways(nestprof, tiny_jit):
    text = f"\ufeff0x{ADDRESS}\t0X20  outer\r\n\nnonsense\r {INNER} 20 a (b) c \r\n"
    run, _ = tiny_jit("text", text)
    assert {"outer", "a (b) c"} <= set(nestprof.rows(run))


def test_the_setting_for_julia_gives_way_to_the_user_s(nestprof):
    show = ["printenv", "ENABLE_GDBLISTENER"]
    assert nestprof.record(*show).stdout == "1\n"
    assert nestprof.record(*show, env={"ENABLE_GDBLISTENER": "0"}).stdout == "0\n"


NUMBA = """\
import math, time, numba
@numba.njit(debug=True)
def hot_kernel(n):
    s = 0.0
    for i in range(n):
        s += math.sin(i * 1e-3)
    return s
def drive():
    start = time.thread_time()
    while time.thread_time() < start + 0.4:
        hot_kernel(1_000_000)
    print(time.thread_time() - start)
hot_kernel(1)
drive()
"""


def test_numba(nestprof, tmp_path):
    python = conda_forge.environment("numba", "python=3.12", "numba") / "bin" / "python"
    (tmp_path / "kernel.py").write_text(NUMBA)
    run = nestprof.record(python, "kernel.py")
    assert nestprof.rows(run)["hot_kernel"]["total"] == about(float(run.stdout))
    stacks = stacks_with(nestprof, run, "hot_kernel")
    assert all(stack.count("hot_kernel") == 1 and "<module>" in stack for stack in stacks)
    assert "math.sin" in nestprof("lines", run, "hot_kernel", check=True).stdout


NESTED = """\
import os, time
def leaf():
    start = time.thread_time()
    while time.thread_time() < start + 0.3:
        sum(range(100000))
def middle(depth):
    return middle(depth - 1) if depth else leaf()
print(os.getpid())
middle(11)
"""


def test_python_s_trampolines_neither_break_stacks_nor_show(nestprof, tmp_path):
    (tmp_path / "nested.py").write_text(NESTED)
    run = nestprof.record(pythons.python(pythons.NEWEST), "-X", "perf", "nested.py")
    Path(f"/tmp/perf-{run.stdout.strip()}.map").unlink()
    for stack in stacks_with(nestprof, run, "leaf"):
        assert stack[: stack.index("leaf")] == ["<module>", *["middle"] * 12]
    assert not [name for name in nestprof.rows(run) if "py::" in name or "unknown code" in name]


JULIA = """\
@noinline function hot_kernel(n) s = 1.0; for i in 1:n; s = s * 0.999 + i % 7; end; s end
drive() = println(hot_kernel(300_000_000))
wait(Threads.@spawn drive())
"""


def test_julia(nestprof, tmp_path, soaking):
    julia = conda_forge.environment("julia", "julia") / "bin/julia" if soaking else None
    julia = julia or shutil.which("julia")
    if not julia:
        pytest.skip("Julia is large, so only a soak installs it")
    (tmp_path / "hot.jl").write_text(JULIA)
    run = nestprof.record(julia, "--startup-file=no", "-t", 2, "hot.jl")
    for stack in stacks_with(nestprof, run, "hot_kernel"):
        assert stack[0] != "[broken stack]"
        assert stack[stack.index("hot_kernel") - 1] == "drive"


def test_perf_s_stacks_pass_through_python_s_trampolines(nestprof, tmp_path, require):
    if execute([require("perf"), "stat", "-e", "cpu-clock", "true"], check=False).returncode:
        pytest.skip("the kernel does not let perf measure here")
    script = tmp_path / "nested.py"
    script.write_text(NESTED.replace("middle(11)", "middle(2)"))
    python = pythons.python(pythons.NEWEST)
    run = nestprof.record(python, "-X", "perf", script, options=["--with", "perf"])
    Path(f"/tmp/perf-{run.stdout.strip()}.map").unlink()
    rows = nestprof.rows(run)
    leaf = rows[f"py::leaf:{script}"]["total"]
    assert rows[f"py::<module>:{script}"]["total"] > 0.8 * leaf
    assert rows["_start"]["total"] > 0.8 * leaf
