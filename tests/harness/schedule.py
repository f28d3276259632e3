"""Which tests run in `make test` and which in `make soak`, and in what order."""

from collections import defaultdict

import pytest

WIDE = pytest.mark.wide
# A test that takes one of these repeats itself in a soak, or has a long form.
SOAKED_FIXTURES = {"unharmed", "soaking", "each_python"}

# Workers take whole files in this order, and then the rest. Those that build the tree fill every
# core, so beside them go files that compare no times. Long ones follow, so that none is left last.
FIRST = (
    "tests/project/test_portable.py",
    "tests/project/test_release",
    "tests/runtime/test_old_glibc.py",
    "tests/launch/test_slurm.py",
    "tests/formats/",
    "tests/fuzz/",
    "tests/pack/",
    "tests/interface/",
    "tests/launch/",
    "tests/rundir/",
    "tests/adapters/",
    "tests/runtime/",
    "tests/watcher/",
    "tests/project/",
)


def wide(*values):
    """The parameters of a case that only a soak runs."""
    return pytest.param(*values, marks=WIDE)


def thin(items):
    """Under `in_turn(NAME...)`, each combination of the other parameters keeps one case, and the
    named ones take their values in turn. The other cases become wide."""
    tests = defaultdict(lambda: defaultdict(list))
    for item in items:
        if marker := item.get_closest_marker("in_turn"):
            others = item.callspec.params | dict.fromkeys(marker.args)
            tests[item.function][repr(others)].append(item)
    for combinations in tests.values():
        for number, cases in enumerate(combinations.values()):
            # Each round starts one further on, so as not to keep step with another parameter.
            del cases[(number + number // len(cases)) % len(cases)]
            for case in cases:
                case.add_marker(WIDE)


def is_chosen(item, soaking):
    if item.get_closest_marker("wide"):
        return soaking
    return not soaking or bool(SOAKED_FIXTURES & set(item.fixturenames))


def place(item):
    found = (number for number, start in enumerate(FIRST) if item.nodeid.startswith(start))
    return next(found, len(FIRST))


def choose(items, soaking):
    thin(items)
    return sorted((item for item in items if is_chosen(item, soaking)), key=place)
