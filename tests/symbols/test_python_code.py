"""Python's line tables and qualified names, against what Python itself says of them."""

import argparse
import asyncio.base_events
import dataclasses
import json
import types
from pathlib import Path

import pytest

from support import ROOT, execute

AWKWARD = '''\
class Outer:
    text = """
def not_a_function():
    """
    # def neither(): (
    @staticmethod
    @decorated(")",
               lambda: 1)
    async def fetch(a={1: 2},
b=lambda: 2):  # a comment
        def inner(): return sum(i for i in a)
        x = 1 + \\
2
        class Local:
            def method(self): pass
        return [i for i in b]
    if True:
        def conditional(self): return '\\''
definition = lambda: 3
'''


@pytest.fixture(scope="module")
def ask(build_program):
    parts = ["buffer", "cursor", "dictionary", "error", "inputs", "memory", "source_file", "text"]
    sources = [ROOT / f"src/base/{part}.c" for part in [*parts, "words"]]
    sources += ROOT.glob("src/symbols/python_*.c")
    program = build_program(
        "python_lookups.c", ["-O0", "-D_GNU_SOURCE", f"-I{ROOT / 'src'}", *sources, "-lm"]
    )
    return lambda questions: execute([program], input="\n".join(questions)).stdout.splitlines()


def test_each_instruction_has_the_line_that_python_gives(ask, each_python):
    script = Path(__file__).parent / "programs" / "python_tables.py"
    found = json.loads(execute([each_python, script]).stdout)
    answers = ask(
        f"lines {found['minor']} {code['first']} {len(code['lines'])} {code['table']}"
        for code in found["code"]
    )
    assert len(answers) > 100
    for code, answer in zip(found["code"], answers, strict=True):
        pairs = list(zip(code["lines"], map(int, answer.split()), strict=True))
        assert all(ours == theirs if theirs else ours > 0 for theirs, ours in pairs)


@pytest.mark.parametrize(
    ("question", "lines"),
    [
        ("10 5 6 0401 0280 007f 0203 02fe", "6 6 6 136 134 0"),
        ("10 5 2 04", "0 0"),
        ("9 1 2 02ff 00f0", "1 0"),
        ("11 1 2 e87f7f7f7f7f7f7f7f", "0 0"),
        ("11 1 2 8000 e8", "1 0"),
        ("11 2147483647 1 d80000", "0"),
    ],
)
def test_stored_and_damaged_tables(ask, question, lines):
    *figures, table = question.split(" ", 3)
    assert ask([f"lines {' '.join(figures)} {table.replace(' ', '')}"])[0].strip() == lines


def all_code(code):
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield constant
            yield from all_code(constant)


@pytest.mark.parametrize("module", [None, argparse, asyncio.base_events, dataclasses])
def test_qualified_names_come_from_the_source(ask, tmp_path, module):
    path = Path(module.__file__) if module else tmp_path / "awkward.py"
    if not module:
        path.write_text(AWKWARD)
    codes = [
        code
        for code in all_code(compile(path.read_text(), path, "exec"))
        if ">." not in code.co_qualname.replace("<locals>", "")  # within a lambda or comprehension
    ]
    answers = ask(f"name {code.co_firstlineno} {code.co_name} {path}" for code in codes)
    plain = [code for code, name in zip(codes, answers, strict=True) if name != code.co_qualname]
    for code in plain:  # f-strings are not looked into
        assert module and answers[codes.index(code)] == code.co_name and code.co_name[0] == "<"
    assert len(plain) < len(codes) / 20


def test_a_source_that_disagrees_gives_no_name(ask, tmp_path):
    path = tmp_path / "edited.py"
    path.write_text("class A:\n    def other(self):\n        return 'unfinished")
    places = [(2, "fit", path), (3, "<lambda>", path), (9, "fit", path), (2, "fit", "/missing.py")]
    assert ask(f"name {line} {name} {file}" for line, name, file in places) == [
        name for _, name, _ in places
    ]
