"""Programs with other allocators, runtimes, preloads and paths are unharmed."""

import dataclasses
import shutil
import sys

import pytest

from harm_profile import assert_complete_profile, reported
from support import BINARY, PROGRAMS, RUNTIME, execute

# Lets a sanitized nestprof start behind a preloaded library.
ANY_LINK_ORDER = {"ASAN_OPTIONS": "verify_asan_link_order=0"}


@pytest.fixture
def children(build_program):
    return build_program("harm_children.c")


def test_no_library_weakens_a_hardened_program():
    libraries = list(RUNTIME.parent.glob("libnestprof*.so"))
    assert len(libraries) == 4
    for library in libraries:
        headers = execute(["objdump", "--private-headers", library]).stdout
        assert " RELRO " in headers, library
        assert "flags rwx" not in headers, library


@pytest.mark.parametrize("flags", ["-DOWN_MALLOC -fno-builtin", "-ltcmalloc"])
def test_another_malloc(unharmed, nestprof, build_program, require, flags):
    require("libtcmalloc")
    run = unharmed(build_program("harm_allocator.c", flags), "allocates")
    assert_complete_profile(nestprof, run, "in_thread", "in_child")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(("scenario", "status"), [("allocates", 0), ("overflows", 42)])
@pytest.mark.one_finder
def test_a_program_built_with_asan(unharmed, nestprof, build_program, compiler, scenario, status):
    program = build_program("harm_allocator.c", "-fsanitize=address", compiler)
    run = unharmed(
        program,
        scenario,
        status=status,
        env={"ASAN_OPTIONS": "exitcode=42:symbolize=0", "UBSAN_OPTIONS": None},
    )
    assert ("heap-buffer-overflow" in run.stderr) == bool(status)
    assert_complete_profile(nestprof, run, "in_thread", "in_child")


def test_valgrind_sees_no_probe_of_memory(nestprof, build_program, require):
    require("valgrind")
    run = nestprof.record("valgrind", "-q", "--tool=none", build_program("harm_valgrind.c"))
    assert run.stdout == "done\n"
    assert "sigprocmask" not in run.stderr


def test_valgrind_is_not_taken_for_the_program(nestprof, build_program, require):
    require("valgrind")
    run = nestprof.record("valgrind", "-q", "--tool=none", build_program("ordinary_user.c"))
    top = nestprof.json("top", run, "-n", 0)
    assert not any("rebuilt or replaced" in warning for warning in top["warnings"])
    assert not any((row["module"] or "").startswith("none-") for row in top["rows"])


def assert_own_time_is_there(nestprof, run):
    """Beside its child's time, the profile holds what the process measured, mostly sampled."""
    assert_complete_profile(nestprof, run, "in_child", whole=0)  # Go and Java lack unwind data
    seconds = reported(run)
    top = nestprof.json("top", run, "-n", 0)
    assert top["total"] >= 0.95 * (seconds["process"] + seconds["in_child"])
    assert top["total"] <= 1.02 * nestprof.json("info", run)["cpu"]
    rows = {row["name"]: row for row in top["rows"]}
    assert rows["[unsampled]"]["total"] < top["total"] / 2
    return rows


@pytest.mark.one_finder
def test_python(unharmed, nestprof, children):
    run = unharmed(sys.executable, PROGRAMS / "harm_python.py", children, "child")
    assert_own_time_is_there(nestprof, run)
    roots = [row for row in nestprof.json("tree", run)["rows"] if row["depth"] == 0]
    in_python = [
        row for row in roots if row["name"] in ("<module>", "Thread._bootstrap", "[import]")
    ]
    assert sum(row["total"] for row in in_python) > reported(run)["process"] / 2


@pytest.fixture(scope="module")
def go_programs(require, tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    source, cgo = PROGRAMS / "harm_go.go", folder / "cgo.go"
    build = [require("go"), "build", "-o"]
    execute([*build, folder / "static", source], env={"CGO_ENABLED": 0})
    cgo.write_text('package main\nimport "C"\n')
    execute([*build, folder / "cgo", shutil.copy(source, folder), cgo], env={"CGO_ENABLED": 1})
    return folder


@pytest.mark.one_finder
def test_go_with_cgo(unharmed, nestprof, go_programs, children):
    run = unharmed(go_programs / "cgo", children, "child")
    rows = assert_own_time_is_there(nestprof, run)
    assert rows["main.stir"]["self"] > reported(run)["process"] / 3


@pytest.mark.one_finder
def test_static_go_behind_a_script(unharmed, nestprof, go_programs, children):
    run = unharmed("env", go_programs / "static", children, "child")
    assert_complete_profile(nestprof, run, "in_child")
    assert "left no record" in nestprof.warnings(run)


@pytest.fixture(scope="module")
def java_classes(require, tmp_path_factory):
    folder = tmp_path_factory.mktemp("java")
    execute([require("javac"), "-d", folder, PROGRAMS / "HarmJava.java"])
    return folder


@pytest.mark.one_finder
def test_java(unharmed, nestprof, require, java_classes, children):
    run = unharmed(require("java"), "-cp", java_classes, "HarmJava", children, "child")
    assert "JNI_CreateJavaVM" in assert_own_time_is_there(nestprof, run)


def test_an_existing_preload(unharmed, nestprof, build_program, children):
    library = build_program("harm_preload.c", shared=True)
    run = unharmed("env", children, "fork_in_threads", env={"LD_PRELOAD": library} | ANY_LINK_ORDER)
    assert "the library saw a thread start" in run.stdout
    assert_complete_profile(nestprof, run, "in_library", "in_parent", "in_child")


@pytest.mark.parametrize("name", ["two words", "a:b"])
@pytest.mark.one_finder
def test_odd_install_and_output_paths(unharmed, nestprof, children, tmp_path, name):
    folder = tmp_path / name
    shutil.copytree(RUNTIME.parent, folder / "lib")
    (folder / "bin").mkdir()
    nestprof.binary = shutil.copy(BINARY, folder / "bin")
    output = folder / f"{name}.nprof"
    run = unharmed(children, "system", options=["-o", output], env={"TMPDIR": tmp_path})
    assert "ld.so" not in run.stderr
    assert_complete_profile(
        nestprof, dataclasses.replace(run, path=output), "in_parent", "in_child"
    )
