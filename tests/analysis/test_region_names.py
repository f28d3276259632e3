"""A region is found by the compiler's name for it, and compared though its line has moved."""

import pytest

from made_walls import Thread, made_wall


def with_region(path, line, seconds):
    return made_wall(path, Thread({f"main > solve > solve [omp:{line}]": seconds, "main > io": 1}))


@pytest.mark.parametrize("pattern", ["_omp_fn", r"^solve\._omp_fn\.1$"])
def test_the_compilers_name_finds_a_region(nestprof, tmp_path, pattern):
    profile = with_region(tmp_path / "a.nprof", 9, 2)
    rows = nestprof.json("top", profile, "--match", pattern)["rows"]
    assert [row["name"] for row in rows] == ["solve [omp:9]"]


def test_diff_follows_a_region_to_another_line(nestprof, tmp_path):
    old, new = with_region(tmp_path / "a.nprof", 9, 2), with_region(tmp_path / "b.nprof", 12, 3)
    rows = [row for row in nestprof.json("diff", old, new)["rows"] if "[omp" in row["name"]]
    assert [(row["name"], row["old"], row["new"]) for row in rows] == [
        ("solve [omp]", pytest.approx(2), pytest.approx(3))
    ]
