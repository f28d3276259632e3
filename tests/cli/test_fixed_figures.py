"""A view whose figures are fixed refuses the options that ask for others."""

import shlex

import pytest

from support import ROOT

PROFILE = ROOT / "tests" / "fixtures" / "1.1.0" / "killed.nprof"


@pytest.mark.parametrize(
    ("view", "option", "value"),
    [
        *((view, "--stat", "max") for view in ("threads", "timeline", "messages", "stacks")),
        *(
            (view, "--metric", "cpu")
            for view in ("threads", "timeline", "io", "messages", "stacks")
        ),
        *((view, "--by", "module") for view in ("threads", "timeline")),
    ],
)
def test_another_figure_is_refused(nestprof, view, option, value):
    done = nestprof(view, PROFILE, option, value)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"{option} does not apply" in done.stderr


@pytest.mark.parametrize("view", ["waits", "threads", "timeline", "io"])
def test_its_own_figure_may_be_named(nestprof, view):
    named = nestprof.json(view, PROFILE, "--metric", "wall", "--stat", "mean")
    assert named == nestprof.json(view, PROFILE)


@pytest.mark.parametrize("name", ["io", "lock", "serial-section"])
def test_the_next_command_takes_the_window(nestprof, name):
    profile = ROOT / "tests" / "fixtures" / "diagnosed" / f"{name}.nprof"
    _, *command = shlex.split(nestprof.json("report", profile, "--from", "10%")["next"])
    assert nestprof.json(*command)["selection"] == "from 10%"
