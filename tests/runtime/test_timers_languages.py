"""The header, the Fortran module and the examples, built as users build them."""

import pytest

from support import BUILD, PROGRAMS, ROOT, execute
from timers import LINK, Table

STRICT = ("-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-pedantic", "-Werror")
DIALECTS = [
    ("gcc", "c99"),
    ("clang", "c99"),
    ("g++", "c++11"),
    ("g++", "c++17"),
    ("clang++", "c++11"),
    ("clang++", "c++17"),
]
MODULE = f"-I{BUILD / 'include'}"


def build_header_user(require, folder, compiler, standard, *flags):
    language = "c++" if "++" in standard else "c"
    source = ("-x", language, f"-std={standard}", PROGRAMS / "timer_header.c")
    program = folder / "header"
    execute([require(compiler), *STRICT, f"-I{ROOT / 'include'}", *source, *flags, "-o", program])
    return program


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("compiler", "standard"), DIALECTS)
def test_header(nestprof, require, tmp_path, compiler, standard, level):
    program = build_header_user(require, tmp_path, compiler, standard, level, *LINK)
    table = Table(nestprof, nestprof.record(program))
    inside = ["", "/stage", "/stage/one", "/stage/two", "/handle", "/handle/name"]
    assert table.calls == {"main": 1} | {f"main/again{path}": 1 for path in inside}
    assert (table["main"]["flops"], table["main"]["counters"]) == (2, {"cells": 3})
    assert not table.blamed


@pytest.mark.parametrize(("compiler", "standard"), DIALECTS)
def test_disabled_header_needs_no_library(require, tmp_path, compiler, standard):
    program = build_header_user(require, tmp_path, compiler, standard, "-DNESTPROF_DISABLE")
    assert execute([program]).stdout == "0\n"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_exceptions(nestprof, build_program, compiler):
    program = build_program("timer_exceptions.cc", LINK, compiler)
    expected = {"outer": 1, "outer/scope": 3, "outer/recover": 3}
    table = Table(nestprof, nestprof.record(program))
    assert (table.calls, table.blamed) == (expected, [])
    table = Table(nestprof, nestprof.record(program, "skip"))
    assert (table.calls, table.blamed) == (expected | {"outer/scope/skipped": 3}, ["skipped"])


def test_fortran(nestprof, build_program):
    program = build_program("timer_calls.f90", (MODULE, *LINK))
    execute([program])
    recording = nestprof.record(program)
    table = Table(nestprof, recording, "--full-names")
    assert table.calls == {
        "stage": 1,
        "stage/two words": 2,
        "stage/two words/left": 1,
        "stage/" + "x" * 256: 1,
    }
    assert table["stage"]["kind"] == "stage"
    assert table["stage", "two words"]["flops"] == 2**33 + 7
    assert table["stage", "two words", "left"]["counters"] == {"cells": 2**33 + 7}
    assert not table.blamed
    assert sum("empty name" in warning for warning in table.warnings) == 1
    assert "very fine" in nestprof("info", recording, check=True).stdout


def test_fortran_module_compiles_with_the_program(nestprof, require, tmp_path):
    sources = (ROOT / "include" / "nestprof.f90", PROGRAMS / "timer_calls.f90")
    flags = ("-std=f2008", "-Wall", "-Wextra", "-Werror", "-fdefault-integer-8")
    execute([require("gfortran"), *flags, *sources, *LINK, "-o", "calls"], cwd=tmp_path)
    assert Table(nestprof, nestprof.record(tmp_path / "calls"))["stage"]["flops"] == 2**33 + 7


EXAMPLES = {
    "day.c": {"morning/eat": 5, "work/eat": 10, "work/debug": 10, "evening/eat": 5},
    "integrate.cc": {"estimate/midpoint rule": 1, "refine/100000000 points/midpoint rule": 2},
    "heat.f90": {"set up": 1, "solve/diffuse": 1000, "solve/report": 4},
}


@pytest.mark.parametrize("example", EXAMPLES)
def test_examples(nestprof, build_program, example):
    program = build_program(ROOT / "examples" / example, ("-Wall", "-Werror", MODULE, *LINK))
    table = Table(nestprof, nestprof.record(program))
    assert EXAMPLES[example].items() <= table.calls.items()
    assert not table.blamed
