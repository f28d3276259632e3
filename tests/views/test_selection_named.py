"""Every view names its selection, and its totals follow it."""

import html
import shlex

import pytest

from made_profiles import SAMPLE, TIMER, Frame, Made

OPTIONS = ("--rank", 1, "--thread", 0, "--under", "solve", "--exclude", "log")
WORDS = "rank 1 of 2, thread 0, under 'solve', excluding 'log'"
VIEWS = [["report"], ["top"], ["tree"], ["timers"], ["ranks"], ["info"], ["callers", "solve"]]


@pytest.fixture
def profile(tmp_path):
    main, solve, log = (Frame(name) for name in ("main", "solve", "log"))
    made = Made(ranks=2)
    for rank in range(2):
        for thread in range(2):
            scale = 1 + rank + 2 * thread
            paths = {(main,): 1, (main, solve): 10, (main, solve, log): 100}
            made.samples[rank, thread] = {path: scale * count for path, count in paths.items()}
            made.timers[rank, thread] = {(): (1000, 0), (Frame("solve", TIMER),): (500, 1)}
    return made.write(tmp_path / "job.nprof")


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view[0])
def test_text_and_json_name_it(nestprof, profile, view):
    command = (view[0], profile, *view[1:])
    assert WORDS in nestprof(*command, *OPTIONS, check=True).stdout
    assert nestprof.json(*command, *OPTIONS)["selection"] == WORDS
    assert "selection" not in nestprof(*command, check=True).stdout.lower()
    assert nestprof.json(*command)["selection"] is None


@pytest.mark.parametrize("view", ["top", "ranks"])
def test_it_names_only_the_ranks_and_threads_that_exist(nestprof, profile, view):
    def words(*options):
        return nestprof.json(view, profile, *options)["selection"]

    assert words("--rank", "0-3") == "ranks 0-1 of 2"
    assert words("--rank", "1-9", "--thread", "0-7") == "rank 1 of 2, threads 0-1"


def test_diff_names_it(nestprof, profile):
    command = ("diff", profile, profile, "--rank", "1,0")
    assert "Selection: ranks 0-1" in nestprof(*command, check=True).stdout
    assert nestprof.json(*command)["selection"] == "ranks 0-1"


@pytest.mark.parametrize(
    ("view", "name"), [("flame", "f.svg"), ("graph", "g.svg"), ("graph", "g.dot")]
)
def test_pictures_name_it(nestprof, require, profile, tmp_path, view, name):
    require("dot")
    nestprof(view, profile, *OPTIONS, "-o", name, check=True)
    assert WORDS in html.unescape((tmp_path / name).read_text())


@pytest.mark.parametrize(
    ("options", "ranks", "threads", "samples"),
    [
        ((), 2, 4, 1110),
        (("--rank", 1), 1, 2, 666),
        (("--thread", 1), 2, 2, 777),
        (("--exclude", "log"), 2, 4, 110),
        (OPTIONS, 1, 1, 20),
    ],
)
def test_the_figures_of_info_follow_it(nestprof, profile, options, ranks, threads, samples):
    info = nestprof.json("info", profile, *options)
    assert (info["ranks"], info["run_ranks"], info["threads"]) == (ranks, 2, threads)
    assert (info["samples"], info["cpu"]) == (samples, pytest.approx(samples * SAMPLE))


def test_what_cannot_follow_it_is_kept_apart(nestprof, profile):
    info = nestprof.json("info", profile, "--rank", 1)
    assert info["counters"] == []
    assert info["run_counters"] == nestprof.json("info", profile)["counters"] != []
    text = nestprof("info", profile, "--rank", 1, check=True).stdout
    assert "host1" in text
    assert "host0" not in text
    assert "whole ranks" in nestprof("report", profile, "--under", "solve", check=True).stdout


def test_the_next_command_keeps_it(nestprof, profile):
    _, *command = shlex.split(nestprof.json("report", profile, *OPTIONS)["next"])
    assert nestprof.json(*command)["selection"] == WORDS
