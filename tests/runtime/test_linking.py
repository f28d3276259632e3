"""However a program is linked, one runtime records it, and each timer once."""

import os
import re
import shutil

import pytest

from support import BUILD, PROGRAMS, ROOT, RUNTIME, execute
from timers import LINK

ARCHIVE = BUILD / "lib" / "libnestprof.a"
CALLS = {"early": 1, "stage": 1, "step": 3, "solve": 3, "worker": 1, "child": 1}


def record_alone(folder, *command, **env):
    done = execute(command, cwd=folder, env={"NESTPROF_OUTPUT": "alone", **env})
    return folder / "alone.d", done


def assert_recorded_once(nestprof, profile, stdout, calls=CALLS):
    *untouched, seconds = stdout.split()
    assert untouched == ["3", "0", "0"]
    timers = nestprof.json("timers", profile, "--threshold", 0)
    rows = [row for row in timers["rows"] if row["kind"] != "other"]
    assert sorted((row["name"], row["calls"]) for row in rows) == sorted(calls.items())
    solve = next(row for row in rows if row["name"] == "solve")
    assert (solve["depth"], solve["flops"]) == (2, 300)
    assert solve["total"] >= 0.15
    info = nestprof.json("info", profile)
    assert (info["complete"], info["threads"]) == (True, 3)
    assert info["cpu"] == pytest.approx(float(seconds), rel=0.3)
    return info


def test_the_shared_library_has_a_version():
    headers = execute(["objdump", "--private-headers", RUNTIME]).stdout
    assert re.findall(r"SONAME\s+(\S+)", headers) == ["libnestprof.so.1"]


@pytest.fixture
def other_install(tmp_path):
    return shutil.copytree(RUNTIME.parent, tmp_path / "other", symlinks=True)


@pytest.mark.parametrize("found", ["same install", "other install", "nowhere"])
@pytest.mark.parametrize("name", ["libnestprof.so.1", "libnestprof.so"])
def test_a_linked_program_gets_one_runtime(
    nestprof, build_program, tmp_path, other_install, name, found
):
    program = shutil.copy(build_program("linked_timers.c", [RUNTIME, "-ldl"]), tmp_path)
    with open(program, "r+b") as file:  # the name is all that an earlier link left different
        file.seek(file.read().index(b"libnestprof.so.1\0"))
        file.write(name.encode() + b"\0")
    folder = {"same install": RUNTIME.parent, "other install": other_install}.get(found)
    run = nestprof.record(program, env={"LD_LIBRARY_PATH": folder})
    assert assert_recorded_once(nestprof, run, run.stdout)["samples"] > 0
    if folder:
        profile, done = record_alone(tmp_path, program, LD_LIBRARY_PATH=folder)
        assert_recorded_once(nestprof, profile, done.stdout)


@pytest.mark.parametrize("flags", ["", "-no-pie", "-rdynamic", "-fsanitize=address"])
def test_the_archive_hands_over_to_the_preloaded_runtime(nestprof, build_program, flags):
    program = build_program("linked_timers.c", [ARCHIVE, "-ldl", *flags.split()])
    plugin = build_program("linked_plugin.c", LINK, shared=True)
    env = {"ASAN_OPTIONS": "detect_leaks=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0"}
    env["ASAN_OPTIONS"] += ":use_sigaltstack=0"
    run = nestprof.record(program, plugin, env=env)
    assert run.stderr == ""
    assert_recorded_once(nestprof, run, run.stdout, CALLS | {"plugin": 1})
    assert nestprof.rows(run, "--under", "^step$")["solve"]["total"] > 0


@pytest.mark.parametrize("backing", ["file", "snapshot"])
@pytest.mark.parametrize("flags", ["", "-static -DFULLY_STATIC"])
def test_the_archive_records_timers_by_itself(nestprof, build_program, tmp_path, flags, backing):
    program = build_program("linked_timers.c", [ARCHIVE, "-ldl", *flags.split()])
    assert execute([program], cwd=tmp_path).stdout.startswith("3 0 0 ")
    assert not list(tmp_path.iterdir())
    profile, done = record_alone(tmp_path, program, NESTPROF_BACKING=backing)
    assert done.stderr == ""
    assert not assert_recorded_once(nestprof, profile, done.stdout)["samples"]


def test_the_archive_hands_over_to_a_linked_runtime(nestprof, build_program, tmp_path):
    plugin = build_program("linked_plugin.c", LINK, shared=True)
    program = build_program("linked_timers.c", [ARCHIVE, "-Wl,--no-as-needed", plugin, "-ldl"])
    profile, done = record_alone(tmp_path, program, plugin)
    assert_recorded_once(nestprof, profile, done.stdout, CALLS | {"plugin": 1})


def test_a_runtime_behind_libc_records_timers(nestprof, build_program, tmp_path):
    """The loader puts it there when only a library of the program needs it."""
    library = build_program("linked_timers.c", [*LINK, "-ldl"], shared=True)
    execute(["gcc", library, "-o", "program"], cwd=tmp_path)
    profile, done = record_alone(tmp_path, "./program")
    assert not assert_recorded_once(nestprof, profile, done.stdout)["samples"]


def test_a_runtime_loaded_after_the_archives_stays_out(nestprof, build_program, tmp_path):
    plugin = build_program("linked_plugin.c", LINK, shared=True)
    program = build_program("linked_timers.c", [ARCHIVE, "-ldl"])
    profile, done = record_alone(tmp_path, program, plugin)
    assert "the timers of a library loaded later are left out" in done.stderr
    assert_recorded_once(nestprof, profile, done.stdout)


def test_the_archive_defines_the_api_and_nothing_else():
    def defined(*arguments):
        names = execute(["nm", "--defined-only", "--format=posix", *arguments]).stdout
        return set(re.findall(r"^(?!nestprof_private_)(\S+) [A-Z] ", names, re.MULTILINE))

    api = {name for name in defined("--dynamic", RUNTIME) if name.startswith("nestprof_")}
    assert defined("--extern-only", ARCHIVE) == api


def test_the_archive_is_refused_in_a_shared_library(tmp_path):
    command = [
        "gcc",
        "-shared",
        "-fPIC",
        f"-I{ROOT}/include",
        PROGRAMS / "linked_plugin.c",
        ARCHIVE,
    ]
    done = execute(command, cwd=tmp_path, check=False)
    assert done.returncode != 0
    assert ".preinit_array" in done.stderr


def test_the_archive_has_each_function_of_libc_that_the_runtime_asks_for():
    runtime = ROOT / "src" / "runtime"
    left_out = ("attach", "interpose")
    sources = [path for path in runtime.rglob("*.c") if path.parent.name not in left_out]
    asked = {name for path in sources for name in re.findall(r"\bREAL\((\w+)\)", path.read_text())}
    assert asked == set(
        re.findall(r"REAL_([a-z_]+)\] =", (runtime / "archive/private_copy.c").read_text())
    )


@pytest.mark.parametrize("library", [LINK, (ARCHIVE, "-ldl")], ids=["shared", "static"])
def test_a_setgid_program_ignores_its_callers_settings(build_program, tmp_path, library):
    if os.geteuid() or os.statvfs(tmp_path).f_flag & os.ST_NOSUID:
        pytest.skip("giving a program another group needs root, and a filesystem that allows it")
    program = shutil.copy(build_program("uneven_rank.c", library), tmp_path)
    os.chown(program, -1, 65534)
    os.chmod(program, 0o2755)
    record_alone(tmp_path, program)
    execute([program], env={"NESTPROF_RUN_DIR": tmp_path, "NESTPROF_RUN_ID": "planted"})
    assert os.listdir(tmp_path) == ["uneven_rank"]
