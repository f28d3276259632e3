"""Which tests run in `make test` and which in `make soak`, and in what order."""

import pytest

WIDE = pytest.mark.wide
# A test that takes one of these repeats itself in a soak, or has a long form.
SOAKED_FIXTURES = {"unharmed", "soaking", "each_python"}

# Workers take whole files in this order, and then the rest. Those that build the tree fill every
# core, so beside them go files that compare no times. Long ones follow, so that none is left last.
FIRST = (
    "tests/project/test_release.py",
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
)


def wide(*values):
    """The parameters of a case that only a soak runs."""
    return pytest.param(*values, marks=WIDE)


def is_chosen(item, soaking):
    if item.get_closest_marker("wide"):
        return soaking
    return not soaking or bool(SOAKED_FIXTURES & set(item.fixturenames))


def turn(item):
    found = (number for number, start in enumerate(FIRST) if item.nodeid.startswith(start))
    return next(found, len(FIRST))
