"""No call of ours raises a floating-point trap, sets a flag or depends on the rounding mode."""

import re

import pytest

from support import BUILD, RUNTIME, execute
from timers import LINK, Table

LIBRARIES = sorted([*RUNTIME.parent.glob("libnestprof*.so"), RUNTIME.with_suffix(".a")])

# What can raise an exception: x87, and the arithmetic, comparisons and conversions of SSE and AVX.
ARITHMETIC = re.compile(
    r"f\w+|v?cvt\w+|vf\w+|v?(h?add|h?sub|addsub|mul|div|sqrt|min|max|round|dp|u?comi|cmp\w*)[sp][sd]"
)
ARITHMETIC_IN_LIBC = re.compile(r"strto(f|l?d)|atof|difftime|scanf|frexp|ldexp|modf")


@pytest.mark.parametrize("library", LIBRARIES, ids=lambda library: library.name)
def test_all_arithmetic_runs_in_an_environment_of_our_own(library):
    listing = execute(["objdump", "--disassemble", "--no-show-raw-insn", library]).stdout
    instructions = re.findall(r"^ +([0-9a-f]+):\t(\w+)", listing, re.MULTILINE)
    names = [name for _, name in instructions]
    assert "ret" in names
    exposed = [
        instructions[i]
        for i, name in enumerate(names)
        if ARITHMETIC.fullmatch(name)
        and names[i - 2 : i + 2] != ["stmxcsr", "ldmxcsr", name, "ldmxcsr"]
    ]
    assert exposed == [], "use quiet_math.h"
    imports = execute(["nm", "--undefined-only", library]).stdout
    assert not ARITHMETIC_IN_LIBC.search(imports)


@pytest.mark.parametrize("rounding", range(4), ids=["nearest", "up", "down", "zero"])
@pytest.mark.parametrize("mode", ["traps", "flags"])
def test_the_api_in_any_environment(nestprof, build_program, mode, rounding):
    program = build_program("harm_floats.c", [*LINK, "-lm"])
    recording = nestprof.record(program, mode, rounding)
    assert recording.stdout == "finished\n"
    row = Table(nestprof, recording)["all"]
    assert (row["flops"], row["counters"]) == (1e39, {"odd": 1e39, "rounded": 2**50})


def test_fortran_with_every_trap(unharmed, build_program):
    traps = "-ffpe-trap=invalid,zero,overflow,underflow,inexact,denormal"
    flags = [traps, "-ffpe-summary=all", f"-I{BUILD / 'include'}", *LINK]
    recording = unharmed(build_program("harm_floats.f90", flags))
    assert "floating-point" not in recording.stderr
    row = Table(unharmed.nestprof, recording)["plain"]
    assert (row["flops"], row["counters"]["cells"]) == (5, 7)
