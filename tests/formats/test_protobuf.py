"""pprof protobufs of many samples, against sums that the tests work out themselves."""

import random
from collections import Counter

import pytest

from made_profiles import varint

NAMES = "abcde"


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def sample(ids, value):
    return field(2, field(1, b"".join(map(varint, ids))) + field(2, value))


def dictionaries(ids):
    """The location with the nth id is in the nth function."""
    parts = [field(6, text.encode()) for text in ("", "n", "count", *NAMES)]
    parts.append(field(1, field(1, 1) + field(2, 2)))
    for number, location in enumerate(ids, 1):
        parts.append(field(5, field(1, number) + field(2, number + 2)))
        parts.append(field(4, field(1, location) + field(4, field(1, number))))
    return parts


@pytest.mark.parametrize("ids", [(1, 2, 3, 4, 5), (1, 2, 5, 3, 4), (0, 1 << 63, 2, 1, 3)])
def test_recursive_samples_among_other_fields_with_any_ids(nestprof, tmp_path, ids):
    choose = random.Random(1)
    parts, selves, totals = [], Counter(), Counter()
    for value in range(1, 1000):
        stack = choose.choices(range(len(NAMES)), k=choose.randint(1, 7))
        parts.append(sample([ids[i] for i in stack], value))
        selves[NAMES[stack[0]]] += value
        totals.update({NAMES[i]: value for i in stack})
    for i, part in enumerate(dictionaries(ids)):
        parts.insert(50 * i, part)
    (tmp_path / "many.pb").write_bytes(b"".join(parts))
    rows = nestprof.rows("many.pb")
    assert {name: row["self"] for name, row in rows.items()} == selves
    assert {name: row["total"] for name, row in rows.items()} == totals


@pytest.mark.parametrize("sound", [0, 31, 32, 70])
def test_the_first_bad_sample_is_named(nestprof, tmp_path, sound):
    start = b"".join(dictionaries([1, 2])) + sample([1, 2], 1) * sound + sample([3], 1)
    (tmp_path / "bad.pb").write_bytes(start + sample([1], 1) + field(2, b""))
    error = nestprof("top", "bad.pb").stderr
    assert f"byte {len(start)}: a sample names a location that does not exist" in error
