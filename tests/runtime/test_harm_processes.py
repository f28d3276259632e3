"""Programs that start others, change directory or close descriptors are unharmed."""

import dataclasses
import shutil

import pytest

from harm import BACKINGS
from harm_profile import assert_complete_profile, count_processes

BOTH = ("in_parent", "in_child")


@pytest.fixture
def children(build_program):
    return build_program("harm_children.c")


@pytest.mark.parametrize(
    ("way", "processes"),
    [
        ("exec", 1),
        ("fork", 2),
        ("vfork", 2),
        ("spawn", 2),
        ("system", 3),
        ("popen", None),  # a shell may exec its last command, or fork for it
        ("fork_in_threads", 21),
    ],
)
def test_starting_children(unharmed, nestprof, children, way, processes):
    run = unharmed(children, way)
    assert_complete_profile(nestprof, run, *BOTH)
    assert processes in (None, count_processes(nestprof, run))


@pytest.mark.parametrize("way", ["exec", "fork_in_threads"])
@pytest.mark.one_finder
def test_starting_children_with_snapshots(unharmed, nestprof, children, way):
    run = unharmed(children, way, env={"NESTPROF_BACKING": "snapshot"})
    assert_complete_profile(nestprof, run, *BOTH)


@pytest.mark.one_finder
def test_forking_two_gigabytes(unharmed, nestprof, children):
    run = unharmed(children, "large_fork")
    assert_complete_profile(nestprof, run, *BOTH)
    assert nestprof.json("info", run)["peak_memory"] > 2 << 30


def test_forking_two_gigabytes_under_cpu_timers(nestprof, children):
    # Only these fire in the kernel, where a signal would restart the fork.
    assert_complete_profile(nestprof, nestprof.record(children, "large_fork"), *BOTH)


@pytest.mark.one_finder
def test_becoming_a_daemon(unharmed, nestprof, children):
    run = unharmed(children, "daemon")
    # Where the daemon has outlived `run`, the directory has the rest of its time.
    if (directory := run.path.with_suffix(".nprof.d")).exists():
        run = dataclasses.replace(run, path=directory)
    assert_complete_profile(nestprof, run, *BOTH)


def test_changing_directory(unharmed, nestprof, build_program, children, tmp_path):
    shutil.copy(children, tmp_path)
    shutil.copy(build_program("harm_preload.c", shared=True), tmp_path)
    run = unharmed("./harm_children", "chdir", options=["-o", "relative.nprof"])
    run = dataclasses.replace(run, path=tmp_path / "relative.nprof")
    assert_complete_profile(nestprof, run, "in_library", *BOTH)


@BACKINGS
@pytest.mark.parametrize("where", ["alone", "in_child", "beside_a_thread"])
def test_closing_every_descriptor(unharmed, nestprof, build_program, tmp_path, where, backing):
    run = unharmed(build_program("harm_descriptors.c"), where, env={"NESTPROF_BACKING": backing})
    assert [(tmp_path / name).read_bytes() for name in "abcd"] == [b""] * 4
    assert_complete_profile(nestprof, run, "wander")
    assert "[overflow]" not in nestprof.rows(run)


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.one_finder
def test_a_script_of_short_commands(unharmed, nestprof, children, tmp_path, shell):
    script = 'for i in $(seq 50); do /bin/echo $i; done; "$0" child; exit 7'
    run = unharmed(shell, "-c", script, children, status=7)
    assert_complete_profile(nestprof, run, "in_child")
    assert count_processes(nestprof, run) == 53
    assert list(tmp_path.iterdir()) == [run.path]
