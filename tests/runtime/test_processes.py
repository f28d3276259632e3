"""Every child is recorded, and a profile survives however its process ends."""

import signal
import struct

import pytest

import support
from harm_profile import count_processes
from scenarios import assert_times_match

BACKINGS = ["file", "snapshot"]


@pytest.fixture
def family(build_program):
    return build_program("process_family.c")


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


@pytest.mark.parametrize(
    "settings", [{}, {"NESTPROF_RUN_DIR": "/nonexistent", "NESTPROF_RUN_ID": 1}]
)
def test_the_runtime_is_harmless_with_nowhere_to_record(build_program, tmp_path, settings):
    done = support.execute(
        [build_program("harm_children.c"), "vfork"],
        cwd=tmp_path,
        env={"LD_PRELOAD": support.RUNTIME, **settings},
    )
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["in_child", "in_parent"]
    assert not list(tmp_path.iterdir())


def test_childrens_time_adds_up(nestprof, family):
    assert_times_match(nestprof, nestprof.record(family, "forks_and_execs"))


@pytest.fixture
def short_commands(tmp_path):
    """A run directory with 20 commands that take no samples, and one that SIGKILL ends."""
    script = "for i in $(seq 20); do /bin/true; done; sh -c 'kill -9 $$'; exit 0"
    env = {"LD_PRELOAD": support.RUNTIME, "NESTPROF_OUTPUT": "short", "NESTPROF_RATE": 1}
    support.execute(["env", "bash", "-c", script], cwd=tmp_path, env=env)
    return tmp_path / "short.d"


def test_short_commands_share_a_file(nestprof, short_commands):
    assert sorted(path.suffix for path in short_commands.iterdir()) == [".arena", ".pool"]
    info = nestprof.json("info", short_commands)
    assert count_processes(nestprof, short_commands) == 23
    assert nestprof.json("top", short_commands)["total"] == pytest.approx(info["cpu"], rel=0.1)
    assert "killed without notice" in " ".join(info["warnings"])


@pytest.mark.parametrize("size", [1, 700, 5000])
def test_settings_of_any_size_survive_a_cleared_environment(nestprof, tmp_path, size):
    profile = tmp_path / "cleared.nprof"
    command = [support.BINARY, "run", "-q", "-o", profile, "env", "-i", "printenv", "NESTPROF_X"]
    done = support.execute(command, env={"NESTPROF_X": "x" * size})
    assert done.stdout == "x" * size + "\n"
    assert nestprof.json("info", profile)["complete"]


def test_no_two_children_of_a_busy_forker_share_a_slot(nestprof, tmp_path):
    inner = "for j in {1..20}; do (:) & done; wait"
    script = f"for i in {{1..40}}; do ({inner}) & done; wait; (kill -9 $BASHPID); exit 0"
    profile = tmp_path / "forks.nprof"
    support.execute([support.BINARY, "run", "-q", "-o", profile, "bash", "-c", script])
    assert count_processes(nestprof, profile) == 1 + 40 * 21 + 1
    assert "killed without notice" in nestprof.warnings(profile)
    assert not profile.with_suffix(".nprof.d").exists()


@pytest.mark.parametrize(
    ("offset", "value", "cause"), [(0, 1, "not an arena"), (16, 2048, "overruns its slot")]
)
def test_a_damaged_slot_hides_no_other(nestprof, short_commands, offset, value, cause):
    (pool,) = short_commands.glob("*.pool")
    with pool.open("r+b") as file:
        file.seek(10 * 1024 + offset)
        file.write(struct.pack("<Q", value))
    warnings = nestprof.warnings(short_commands)
    assert f"{pool.name}: the slot at byte 10240" in warnings and cause in warnings
    assert count_processes(nestprof, short_commands) == 23  # each has an image of fork and of exec
