"""A program that cannot load the runtime runs as it does alone, and one note says why."""

import os
import shutil
from pathlib import Path

import pytest

from support import execute, require
from test_old_glibc import FLAGS, LOADER, WITH_ITS_LOADER, fetch_sysroot

REASONS = {"musl": "another C library", "old": "older glibc", "narrow": "32-bit"}
WAYS = ["execv", "execle", "execvp", "fexecve", "execveat", "spawn", "spawnp", "thread"]


@pytest.fixture
def musl(build_program):
    return build_program("greet.c", compiler="musl-gcc", name="musl")


@pytest.fixture
def old(build_program):
    fetch_sysroot()
    return build_program("greet.c", [*FLAGS, WITH_ITS_LOADER], name="old")


@pytest.fixture
def narrow():
    return Path(require("/lib32/libc.so.6"))  # prints its version


@pytest.fixture(params=REASONS)
def unfit(request):
    """A program, and words of the reason."""
    return request.getfixturevalue(request.param), REASONS[request.param]


@pytest.fixture
def start_by(build_program):
    return build_program("start_by.c")


def assert_one_note(done, *words):
    (note,) = done.stderr.splitlines()
    for word in ("unrecorded", *words):
        assert word in note


def test_as_the_command(nestprof, unfit, tmp_path):
    program, reason = unfit
    done = nestprof("run", program, check=True)
    assert done.stdout == execute([program]).stdout
    assert_one_note(done, str(program), reason)
    assert list(tmp_path.iterdir()) == []


def test_as_a_child(nestprof, unfit, tmp_path):
    program, reason = unfit
    run = nestprof.record("sh", "-c", '"$0" 2>&1; "$0" 2>&1; exit 5', program, check=False)
    assert (run.returncode, run.stdout) == (5, execute([program]).stdout * 2)
    assert_one_note(run, program.name, reason)
    info = nestprof.json("info", run)
    assert info["complete"]
    assert sum(reason in warning for warning in info["warnings"]) == 1
    assert list(tmp_path.iterdir()) == [run.path]


@pytest.mark.parametrize("way", [*WAYS, "system", "popen"])
def test_by_every_call(nestprof, start_by, musl, way):
    run = nestprof.record(start_by, way, musl.parent, musl.name)
    assert run.stdout == "hello\n"
    assert_one_note(run, "musl uses")


@pytest.mark.parametrize("way", [*WAYS, "small_stack"])
def test_a_fit_program_is_still_recorded(nestprof, start_by, tmp_path, way):
    (tmp_path / "check").write_text("#!/bin/sh\ngrep -q libnestprof /proc/$$/maps\n")
    (tmp_path / "check").chmod(0o755)
    assert nestprof.record(start_by, way, tmp_path, "check").stderr == ""


def test_from_a_small_stack(nestprof, start_by, old):
    run = nestprof.record(start_by, "small_stack", old.parent, old.name)
    assert run.stdout == "hello\n" * 2


@pytest.mark.parametrize("before", [[], ["env"]])
def test_as_an_interpreter(nestprof, musl, tmp_path, before):
    for name, interpreter in (("inner", musl), ("outer", tmp_path / "inner")):
        (tmp_path / name).write_text(f"#! {interpreter} option\n")
        (tmp_path / name).chmod(0o755)
    run = nestprof.record(*before, "./outer")
    assert run.stdout == "hello\n"
    assert_one_note(run, "musl uses")


@pytest.mark.parametrize("before", [[], ["env"]])
def test_through_its_loader(nestprof, musl, old, before):
    for command in (["/lib/ld-musl-x86_64.so.1", musl], [LOADER, old]):
        run = nestprof.record(*before, *command)
        assert run.stdout == "hello\n"
        assert_one_note(run)


def test_a_copy_of_our_own_glibc_is_recorded(nestprof, build_program, tmp_path):
    loader = shutil.copy("/lib64/ld-linux-x86-64.so.2", tmp_path)
    program = build_program("greet.c", [f"-Wl,--dynamic-linker={loader}"])
    for before in ([], ["env"]):
        run = nestprof.record(*before, program, env={"THEN": "echo $LD_PRELOAD"})
        assert "libnestprof.so" in run.stdout
        assert run.stderr == ""


def test_its_children_keep_the_users_preloads(nestprof, old):
    command = ["env", "LD_PRELOAD=libm.so.6", "env", old]
    run = nestprof.record(*command, env={"THEN": "echo $LD_PRELOAD"})
    assert run.stdout == "hello\nlibm.so.6\n"


def test_under_a_root_that_lacks_the_runtime(nestprof, build_program, tmp_path):
    if os.geteuid():
        pytest.skip("chroot needs root")
    root = tmp_path / "root"
    program = build_program("greet.c")
    for file in (word for word in execute(["ldd", program]).stdout.split() if word[0] == "/"):
        copy = root / file.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    shutil.copy(program, root)
    run = nestprof.record(require("chroot"), root, "/greet")
    assert run.stdout == "hello\n"
    assert "ld.so" not in run.stderr
