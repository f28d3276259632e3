"""`run --delay`: the profile is that of the time after the delay."""

import time

import pytest

from mpi_jobs import LAUNCHERS
from support import BINARY, RUNTIME, execute

DELAY = 0.8


@pytest.fixture
def program(build_program):
    return build_program("slow_start.c", [RUNTIME, f"-Wl,-rpath,{RUNTIME.parent}"])


def check_stretch(nestprof, profile, printed, elapsed):
    figures = [[float(word) for word in line.split()] for line in printed.splitlines()]
    cpu = sum(line[1] for line in figures)
    info, waits = nestprof.json("info", profile), nestprof.json("waits", profile)
    rows = nestprof.rows(profile, "--stat", "sum")
    assert info["complete"]
    assert max(line[0] for line in figures) - 0.05 <= info["wall"] <= elapsed - DELAY
    assert info["cpu"] == pytest.approx(cpu, abs=0.1 * len(figures))
    assert sum(row["self"] for row in rows.values()) == pytest.approx(info["cpu"], rel=0.1)
    assert rows["work"]["total"] > cpu / 3
    assert rows.get("set_up", {"total": 0})["total"] < 0.05
    assert waits["wall"] == pytest.approx(info["wall"])
    assert sum(waits["budget"].values()) == pytest.approx(info["wall"])
    assert any("leave out the first 800 ms" in warning for warning in info["warnings"])


@pytest.mark.parametrize("words", [[], ["fork"]], ids=["alone", "with a child"])
def test_the_start_is_left_out(nestprof, program, words):
    start = time.time()
    run = nestprof.record(program, *words, options=["--delay", "800ms"])
    check_stretch(nestprof, run, run.stdout, time.time() - start)
    lives = nestprof.json("top", run, "--metric", "wall", "--by", "process")["rows"]
    walls = sorted(float(line.split()[0]) for line in run.stdout.splitlines())
    assert len(lives) == len(walls)
    assert max(row["self"] for row in lives) <= nestprof.json("info", run)["wall"] + 0.01
    assert nestprof.rows(run, "--metric", "time")["all"]["calls"] == len(walls)


@pytest.mark.parametrize("inside", [False, True], ids=["outside mpirun", "inside mpirun"])
def test_all_ranks_have_one_delay(nestprof, program, require, inside):
    launcher = [require(LAUNCHERS["mpich"][0]), "-n", 2]
    run = [BINARY, "run", "-q", "-o", "job.nprof", "--delay", f"{DELAY}s"]
    start = time.time()
    done = execute(
        [*(launcher + run if inside else run + launcher), program], cwd=nestprof.directory
    )
    check_stretch(nestprof, "job.nprof", done.stdout, time.time() - start)
    assert nestprof.json("info", "job.nprof")["ranks"] == 2


def test_a_pause_outlasts_the_delay(nestprof, program):
    run = nestprof.record(program, options=["--delay", "1ms", "--paused"])
    assert "work" not in nestprof("top", run).stdout


def test_a_program_that_ends_first(nestprof):
    run = nestprof.record("sh", "-c", "exit 3", options=["--delay", "2min"], check=False)
    assert run.returncode == 3
    assert "within the delay of" in run.stderr
    assert not nestprof.json("info", run)["wall"]
    assert nestprof("report", run).returncode == 0


@pytest.mark.parametrize(
    "text", ["", "soon", "-1s", "50%", "2m", "inf", "0x10", "1.2.3s", "99999h"]
)
def test_what_is_no_time_is_refused(nestprof, text):
    done = nestprof("run", f"--delay={text}", "true")
    assert done.returncode == 2
    assert "90s, 2min" in done.stderr


@pytest.mark.parametrize("other", [["--no-sample"], ["--with", "perf"]])
def test_it_needs_the_sampler(nestprof, other):
    done = nestprof("run", "--delay", "1s", *other, "--", "true")
    assert done.returncode == 2
    assert "--delay" in done.stderr
