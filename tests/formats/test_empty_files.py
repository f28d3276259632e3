"""A file that yields no rows is an error that names the cause."""

import struct

import pytest

STAGES_ALONE = """---------- PETSc Performance Summary: ----------
./app on a linux named node1 with 4 processors, by ann Fri Jul 27 15:30:21 2018
Time (sec):           3.000e+00     1.000   3.000e+00
 0:      Main Stage: 3.0000e+00 100.0% 4.0000e+09 100.0% 0.0e+00 0.0% 0.0e+00 0.0% 0.0e+00 0.0%
"""
NO_SAMPLES = struct.pack("<8Q", 0, 3, 0, 10000, 0, 0, 1, 0)
EMPTY = {
    "cut before a sample": (NO_SAMPLES[:-20], "cut short"),
    "no costs": (b"main;solve 0\nmain;io 0\n", "a cost of 0"),
    "header alone": (b"# callgrind format\nevents: Ir\n", "has no sample or entry"),
}
VIEWS = [["top"], ["top", "--format", "json"], ["report"], ["tree"], ["html", "-o", "page.html"]]


def refusal(done):
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("nestprof: file: ")
    return " ".join(done.stderr.split())


@pytest.mark.parametrize("view", VIEWS, ids=" ".join)
@pytest.mark.parametrize("kind", EMPTY)
def test_every_view_names_the_cause(nestprof, tmp_path, kind, view):
    contents, cause = EMPTY[kind]
    (tmp_path / "file").write_bytes(contents)
    assert cause in refusal(nestprof(*view, "file"))


def test_a_log_cut_before_its_events_keeps_its_stages(nestprof, tmp_path):
    (tmp_path / "file").write_text(STAGES_ALONE)
    assert "cut short" in refusal(nestprof("top", "file"))
    assert nestprof.rows("file", "--by", "stage")["Main Stage"]["total"] == 3


def test_a_whole_profile_of_a_short_run_is_an_answer(nestprof, tmp_path):
    (tmp_path / "file").write_bytes(NO_SAMPLES)
    top = nestprof.json("top", "file")
    assert (top["total"], top["rows"]) == (0, [])
    assert "ended before the first" in top["warnings"][0]


def test_an_empty_file_beside_others_and_an_empty_choice_are_no_error(nestprof, tmp_path):
    (tmp_path / "file").write_bytes(EMPTY["no costs"][0])
    (tmp_path / "other").write_text("main;solve 3\n")
    assert nestprof.rows("file", "other")["solve"]["self"] == 3
    assert nestprof.rows("other", "--match", "absent") == {}
