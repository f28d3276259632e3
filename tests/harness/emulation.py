"""`pytest --emulate WAY` runs on AArch64 the tests that tests/aarch64/WAY.txt lists.

scripts/test_aarch64.sh makes the builds that this needs.
"""

import re

import pytest

import support
from emulated_machine import EmulatedMachine
from emulated_process import EmulatedProcess

WAYS = ("process", "machine")


def choose(way, items):
    """Each line of the list is a regular expression, which must find a test."""
    lines = (support.ROOT / "tests" / "aarch64" / f"{way}.txt").read_text().splitlines()
    patterns = [line for line in lines if line and not line.startswith("#")]
    for pattern in patterns:
        if not any(re.search(pattern, item.nodeid) for item in items):
            raise pytest.UsageError(f"tests/aarch64/{way}.txt: no test matches {pattern}")
    return [item for item in items if any(re.search(pattern, item.nodeid) for pattern in patterns)]


def start(way, folder):
    if way == "process":
        return EmulatedProcess(folder, page_size=65536)
    return EmulatedMachine(folder)
