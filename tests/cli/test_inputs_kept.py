"""No command writes over a file that it reads, however the path is spelt."""

import os
import shutil

import pytest

from made_profiles import random_profile
from support import BINARY, PROGRAMS, execute

WRITERS = [
    ["html"],
    ["flame"],
    ["graph"],
    ["convert", "--to", "folded"],
    ["convert", "--to", "nprof"],
    ["convert", "other", "--to", "nprof"],
    ["diff", "other"],
    ["scale", "other"],
]


@pytest.fixture
def profile(tmp_path):
    random_profile(1, ranks=1).write(tmp_path / "other")
    random_profile(1, ranks=2).write(tmp_path / "mine")
    return tmp_path / "mine"


def assert_refused(nestprof, victim, *arguments, **options):
    before = victim.read_bytes()
    done = nestprof(*arguments, **options)
    assert done.returncode == 2
    assert "is also an input" in " ".join(done.stderr.split())
    assert victim.read_bytes() == before


@pytest.mark.parametrize("command", WRITERS, ids=" ".join)
def test_every_writer_refuses(nestprof, profile, command):
    assert_refused(nestprof, profile, *command, "mine", "-o", "mine")
    nestprof(*command, "mine", "-o", "elsewhere", check=True)


@pytest.mark.parametrize("spelling", ["./mine", "folder/../mine", "here/mine", "soft", "hard"])
def test_any_spelling(nestprof, profile, tmp_path, spelling):
    (tmp_path / "folder").mkdir()
    (tmp_path / "here").symlink_to(tmp_path)
    (tmp_path / "soft").symlink_to("mine")
    os.link(profile, tmp_path / "hard")
    assert_refused(nestprof, profile, "flame", profile, "-o", spelling)
    assert_refused(nestprof, profile, "flame", spelling, "-o", profile)


def test_standard_streams(nestprof, profile):
    with profile.open() as stream:
        assert_refused(nestprof, profile, "flame", "-", "-o", profile, stdin=stream)
    with profile.open("a") as stream:
        assert_refused(nestprof, profile, "convert", profile, "--to", "folded", stdout=stream)


def test_files_that_are_read_beside_the_named_one(nestprof, profile, tmp_path):
    nestprof("convert", profile, "--to", "simpleprofiler", "-o", "set", check=True)
    assert_refused(nestprof, tmp_path / "set_paths", "flame", "set_names", "-o", "set_paths")
    again = ["convert", "set_names", "--to", "simpleprofiler", "-o", "set"]
    assert_refused(nestprof, tmp_path / "set_totals", *again)


def test_a_run_directory_its_program_and_its_source(nestprof, build_program, tmp_path):
    program = shutil.copy(build_program("hot_lines.c"), tmp_path / "program")
    script = '"$0" && cp -r first.nprof.d run'
    execute([BINARY, "run", "-q", "-o", "first.nprof", "sh", "-c", script, program], cwd=tmp_path)
    for victim in [program, *(tmp_path / "run").iterdir()]:
        assert_refused(nestprof, victim, "pack", "run", "-o", victim)
    for _ in range(2):
        nestprof("pack", "run", "-o", "run/packed.nprof", check=True)
    source = shutil.copy(PROGRAMS / "hot_lines.c", tmp_path / "hot_lines.c")
    assert_refused(nestprof, source, "html", "run", "--source", "--source-path", ".", "-o", source)
