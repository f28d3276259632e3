"""Every child is recorded, and a profile survives however its process ends."""

import signal

import pytest

import support
from scenarios import assert_times_match

BACKINGS = ["file", "snapshot"]


@pytest.fixture
def family(build_program):
    return build_program("process_family.c")


@pytest.mark.parametrize(
    "way", ["exec", "fork", "fork_in_thread", "vfork", "spawn", "system", "popen"]
)
def test_children_are_recorded(nestprof, family, way):
    run = nestprof.record(family, way)
    assert "in_child" in run.stdout
    assert_times_match(nestprof, run)
    assert nestprof.json("info", run)["complete"]


@pytest.mark.parametrize("way", ["exec", "fork_in_thread"])
def test_snapshots_cover_children(nestprof, family, way):
    assert_times_match(nestprof, nestprof.record(family, way, env={"NESTPROF_BACKING": "snapshot"}))


@pytest.mark.parametrize(
    ("backing", "number"),
    [
        ("file", signal.SIGKILL),
        ("file", signal.SIGSEGV),
        ("snapshot", signal.SIGTERM),
        ("snapshot", signal.SIGABRT),
    ],
)
def test_a_killed_process_loses_nothing(nestprof, family, backing, number):
    run = nestprof.record(
        family, "dies", int(number), check=False, env={"NESTPROF_BACKING": backing}
    )
    assert run.returncode in (-number, 128 + number)
    assert_times_match(nestprof, run)
    assert not nestprof.json("info", run)["complete"]


@pytest.mark.parametrize("backing", BACKINGS)
def test_an_exit_without_handlers_is_recorded(nestprof, family, backing):
    run = nestprof.record(family, "exits_at_once", check=False, env={"NESTPROF_BACKING": backing})
    assert run.returncode == 3
    assert_times_match(nestprof, run)


@pytest.mark.parametrize("backing", BACKINGS)
def test_the_runtime_keeps_no_descriptor(nestprof, family, backing):
    run = nestprof.record(family, "closes_descriptors", env={"NESTPROF_BACKING": backing})
    assert_times_match(nestprof, run)


@pytest.mark.parametrize(
    "settings", [{}, {"NESTPROF_RUN_DIR": "/nonexistent", "NESTPROF_RUN_ID": 1}]
)
def test_the_runtime_is_harmless_with_nowhere_to_record(family, tmp_path, settings):
    done = support.execute(
        [family, "vfork"], cwd=tmp_path, env={"LD_PRELOAD": support.RUNTIME, **settings}
    )
    assert not done.stderr
    assert not list(tmp_path.iterdir())
