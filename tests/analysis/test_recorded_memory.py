"""`memory` on real runs of Python. The blocks are large, and so exact."""

import sys

import pytest

MIB = 2**20
SCRIPT = """
def keep(): return bytearray(48 << 20)
def drop(): return len(bytearray(32 << 20))
kept = keep()
drop()
"""


def test_the_end_is_that_of_the_script(nestprof):
    rows = nestprof.json("memory", nestprof.record(sys.executable, "-c", SCRIPT))["rows"]
    assert [row["name"] for row in rows[:2]] == ["keep", "drop"]
    # Either may also have to map a MiB for small objects.
    assert rows[0]["at_end"] == pytest.approx(48 * MIB, abs=3 * MIB)
    assert rows[1]["peak"] == pytest.approx(32 * MIB, abs=3 * MIB)
    assert rows[1]["at_end"] < 3 * MIB
