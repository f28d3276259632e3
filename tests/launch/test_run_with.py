"""The counters of a plain `run`, and `run --with` the real tools."""

import re

import pytest

import support
from launched import names_in
from profilers import need
from support import BINARY, execute

ORDERS = pytest.mark.parametrize("order", ["inside", "outside"])
MPIS = pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
HARDWARE = ("cycles", "instructions", "branches", "branch-misses", "cache-misses")
LONG = {"STEPS": 300_000_000}


@pytest.fixture
def subject(build_program):
    return build_program("tool_subject.c")


def run_job(nestprof, mpi, order, options, *program, **execute_options):
    launch = [support.require(f"mpiexec.{mpi}"), "-n", 2]
    launch += ["--oversubscribe", "--bind-to", "none"] if mpi == "openmpi" else []
    run = [BINARY, "run", "-q", "-o", "job.nprof", *options]
    command = [*launch, *run] if order == "inside" else [*run, *launch]
    return execute([*command, *program], cwd=nestprof.directory, **execute_options)


def counters(nestprof, profile):
    return {row["name"]: row["value"] for row in nestprof.json("info", profile)["counters"]}


def own_figures(output):
    """CPU seconds, page faults and context switches, over the processes that printed them."""
    rows = [map(float, line.split()) for line in output.splitlines()]
    return [sum(column) for column in zip(*rows, strict=True)]


def check_usage(found, output):
    cpu, faults, switches = own_figures(output)
    # A rank's own clock includes what its launcher did between fork and exec.
    assert cpu - 0.02 < found["task-clock"] < cpu + 0.2
    assert faults <= found["page-faults"] < faults + 1000
    assert switches <= found["context-switches"] < switches + 500
    assert found["peak-memory"] > 4000 * 4096


def test_counters_match_the_programs_own(nestprof, subject):
    run = nestprof.record(subject, 0)
    found = counters(nestprof, run)
    check_usage(found, run.stdout)
    assert all(found[name] is None or found[name] > 0 for name in HARDWARE)
    if found["instructions"] is None:
        assert re.search("instructions +not available", nestprof("info", run).stdout)
    else:
        assert found["instructions"] > 3_000_000


@MPIS
@ORDERS
def test_counters_cover_every_rank_and_no_launcher(nestprof, subject, mpi, order):
    done = run_job(nestprof, mpi, order, [], subject, 0)
    found = counters(nestprof, "job.nprof")
    check_usage(found, done.stdout)
    assert all(found[name] is None for name in HARDWARE)


@pytest.mark.parametrize("tool", ["callgrind", "memcheck", "gperftools", "perf"])
def test_output_and_status_stay_the_programs(nestprof, subject, tool):
    need(tool)
    env = LONG if tool in ("gperftools", "perf") else {}
    done = nestprof("run", "--with", tool, "--label", "a=b", subject, 7, env=env)
    kept = f"tool_subject.{tool}" + (".data" if tool == "perf" else "")
    assert done.returncode == 7
    assert re.fullmatch(r"[\d.]+ \d+ \d+\n", done.stdout)
    assert kept in done.stderr
    assert names_in(nestprof) == sorted([kept, "tool_subject.nprof"])
    info = nestprof("info", "tool_subject.nprof").stdout
    assert "exit status 7" in info
    assert f"{subject} 7" in nestprof.json("info", "tool_subject.nprof")["command"]
    rows = nestprof.rows("tool_subject.nprof")
    if tool == "memcheck":
        assert rows["leak"]["total"] == 1000
    elif tool == "callgrind":
        assert 4e6 < rows["work"]["self"] < 8e6
    else:
        assert rows["main"]["total"] >= rows["work"]["total"] > 0


def test_options_pass_through_and_a_fork_counts_nothing_twice(nestprof, subject):
    need("callgrind")
    plain = nestprof.record(subject, 0, options=["--with", "callgrind"])
    options = ["--with", "callgrind", "--cache-sim=yes", "--tool-option", "--branch-sim=yes"]
    forked = nestprof.record(subject, 0, "fork", options=options)
    assert {"D1mr", "Bcm"} <= set(nestprof.json("info", forked)["metrics"])
    assert nestprof.rows(forked)["work"]["self"] == nestprof.rows(plain)["work"]["self"]


def test_an_option_may_have_its_value_in_another_word(nestprof, subject):
    need("perf")
    run = nestprof.record(subject, 0, options=["--with", "perf", "-e", "page-faults"])
    assert nestprof.json("info", run)["metrics"][0].startswith("page-faults")


@MPIS
@ORDERS
def test_the_tool_wraps_each_rank(nestprof, subject, mpi, order):
    need("callgrind")
    run_job(nestprof, mpi, order, ["--with", "callgrind"], subject, 0)
    assert names_in(nestprof) == ["job.nprof", "job.rank0.callgrind", "job.rank1.callgrind"]
    work = nestprof.rows("job.nprof")["work"]
    assert (work["min_rank"], work["max_rank"]) == (0, 1)
    assert work["max"] == pytest.approx(2 * work["min"], rel=1e-3)


@pytest.mark.parametrize("tool", ["memcheck", "gperftools", "perf"])
def test_every_tool_works_under_mpi(nestprof, subject, tool):
    need(tool)
    env = {} if tool == "memcheck" else LONG
    run_job(nestprof, "openmpi", "outside", ["--with", tool], subject, 0, env=env)
    assert nestprof.json("info", "job.nprof")["ranks"] == 2
    assert len(names_in(nestprof)) == 3


@pytest.mark.parametrize(("tool", "package"), [("memcheck", "valgrind"), ("perf", "linux-perf")])
def test_a_missing_tool_gets_the_remedy_before_the_run(nestprof, subject, tool, package):
    done = nestprof("run", "--with", tool, subject, 0, env={"PATH": "/nowhere"})
    assert (done.returncode, done.stdout, names_in(nestprof)) == (2, "", [])
    assert f"Install the package {package}" in done.stderr


def test_an_option_that_the_tool_rejects_leaves_nothing(nestprof, subject):
    need("callgrind")
    done = nestprof("run", "--with", "callgrind", "--no-such-thing", subject, 0)
    assert done.returncode != 0
    assert "--no-such-thing" in done.stderr
    assert names_in(nestprof) == []


def test_a_file_of_the_users_is_not_replaced(nestprof, subject):
    need("memcheck")
    theirs = nestprof.directory / "tool_subject.memcheck"
    theirs.write_text("notes")
    assert "tool_subject.new1.memcheck" in nestprof("run", "--with", "memcheck", subject, 0).stderr
    assert theirs.read_text() == "notes"
