"""Prints the line table of all code in some files, and the lines that Python itself finds."""

import argparse
import dis
import json
import sys
import threading
import types

FAR_APART = "def f(x):\n  y = g(x," + "\n" * 3000 + " h(x))\n  return [" + "x + 1, " * 300 + "]\n"


def all_code(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from all_code(constant)


def lines_of(code):
    if hasattr(code, "co_lines"):
        return [line for start, end, line in code.co_lines() for _ in range(start, end, 2)]
    starts, line = dict(dis.findlinestarts(code)), None
    return [line := starts.get(offset, line) for offset in range(0, len(code.co_code), 2)]


sources = [FAR_APART]
for module in (argparse, threading):
    with open(module.__file__) as file:
        sources.append(file.read())
found = [
    {
        "first": code.co_firstlineno,
        "table": (code.co_linetable if hasattr(code, "co_lines") else code.co_lnotab).hex(),
        "lines": lines_of(code),
    }
    for source in sources
    for code in all_code(compile(source, "source", "exec"))
]
print(json.dumps({"minor": sys.version_info.minor, "code": found}))
