"""Opening profiles. The files here are built from docs/file-format.md alone."""

import os

import pytest

from made_profiles import NONE, container, number, records


def profile(weight, parent_distance=1):
    """main calls work, which takes `weight` half seconds."""
    functions = records((1, 0, 0, NONE, 0), (2, 0, 0, NONE, 0))
    metrics = records((3, 4, 0.5, 0), numbers=[2])
    sections = {
        b"TEXT": b"\0main\0work\0cpu\0seconds\0",
        b"CODE": records() + functions + records((0, 0, 0, 0), (1, 0, 0, 0)),
        b"RANK": records((0, 0, 9, 8, 1024, 0, 0, 0), numbers=range(2, 8))
        + records((0, 0, 7, 7, 0)),
        b"INFO": b"\1" + metrics + 3 * records(),
        b"xtra": b"an optional section from a later version",
        b"TABL": b"\0" + records((0, 0)) + bytes([2, 1, parent_distance, 0, 0]),
        b"SERS": records((0, 0, 1)) + b"\2" + number(weight),
    }
    return container(sections.items())


def test_files_are_known_by_content_and_added_up(nestprof, tmp_path):
    (tmp_path / "a").write_bytes(profile(3))
    (tmp_path / "b.txt").write_bytes(profile(0.5))
    assert nestprof.rows("a")["work"]["self"] == 1.5
    assert nestprof.rows("a", "b.txt")["main"]["total"] == 1.75
    work = nestprof.rows("a", "b.txt", "--as-ranks")["work"]
    assert (work["max"], work["max_rank"], work["min"], work["min_rank"]) == (1.5, 0, 0.25, 1)


def test_standard_input(nestprof):
    assert nestprof.json("top", "-", input=profile(4), text=False)["total"] == 2


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "No such file"),
        (b"", "empty (known formats: nprof"),
        (b"\0\1\2", "unknown format (known formats: nprof"),
        (profile(1)[:-1], "cut short"),
        (profile(1).replace(b"work", b"walk"), "section TEXT at byte 16: it is damaged"),
        (profile(1, parent_distance=0), "node 2: its parent"),
    ],
    ids=["absent", "empty", "unknown", "cut", "damaged", "invalid"],
)
def test_refusal_names_file_and_cause(nestprof, tmp_path, contents, cause):
    if contents is not None:
        (tmp_path / "bad.nprof").write_bytes(contents)
    done = nestprof("info", "bad.nprof")
    assert done.returncode == 2
    assert "bad.nprof: " in done.stderr
    assert cause in " ".join(done.stderr.split())


def test_run_directory_stands_in_for_an_older_or_absent_file(nestprof, tmp_path):
    nestprof("run", "-q", "-o", "run.nprof", "cp", "-r", "run.nprof.d", "p.d", check=True)
    file = tmp_path / "p"

    assert "p.d, because p does not exist" in nestprof.warnings("p")
    file.write_bytes(profile(1))
    assert nestprof.warnings("p") == ""
    os.utime(file, (0, 0))
    assert "p.d, because p is from an earlier run" in nestprof.warnings("p")
