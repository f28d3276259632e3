"""No command writes one format under the name of another without a word."""

import json

import pytest

from made_profiles import random_profile


@pytest.fixture(autouse=True)
def profiles(tmp_path):
    for name, ranks in (("a", 1), ("b", 2)):
        random_profile(1, ranks=ranks).write(tmp_path / name)


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        ("flame a -o f.png", "rsvg-convert"),
        ("flame a -o f.PDF", "FILE.svg"),
        ("graph a -o f.html", ".svg"),
    ],
)
def test_a_picture_is_refused_a_misleading_name(nestprof, tmp_path, command, remedy):
    done = nestprof(*command.split())
    assert done.returncode == 2 and remedy in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"a", "b"}


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        ("html a -o f.svg", "FILE.html"),
        ("diff a b -o f.svg", "FILE.html"),
        ("diff a b --format json -o f.csv", "--format"),
        ("scale a b -o f.png", "FILE.html"),
        ("convert a --to folded -o f.gz", ".folded"),
        ("convert a --to pprof -o f.json", ".gz"),
        ("convert a --to speedscope -o f.nprof", ".json"),
    ],
)
def test_other_commands_warn_of_it(nestprof, tmp_path, command, remedy):
    assert remedy in nestprof(*command.split(), check=True).stderr
    assert (tmp_path / command.split()[-1]).stat().st_size


@pytest.mark.parametrize("command", ["diff", "scale"])
def test_the_name_chooses_a_comparisons_format(nestprof, tmp_path, command):
    def written(name):
        nestprof(command, "a", "b", "-o", name, check=True)
        return (tmp_path / name).read_text()

    assert json.loads(written("f.json")) == nestprof.json(command, "a", "b")
    assert written("f.csv") == nestprof(command, "a", "b", "--format", "csv").stdout
    assert written("f.txt") == nestprof(command, "a", "b").stdout
    assert "|" in written("f.md")
    assert written("f.htm").startswith("<!DOCTYPE html>")


@pytest.mark.parametrize("name", ["flame", "flame.v2", "F.SVG"])
def test_other_names_are_free(nestprof, tmp_path, name):
    nestprof("flame", "a", "-o", name, check=True)
    assert "<svg" in (tmp_path / name).read_text()
