"""Workers' stacks hang under the calls that started them, in real programs.

A thread's totals are exact, so these compare with the CPU time that the program measured. They
leave room for a tenth of a second that no sample met.
"""

import shutil

import pytest

from support import ROOT, execute

SOURCE = ROOT / "tests/analysis/programs/omp_shapes.c"
COMPILERS = ["gcc", "clang"]


@pytest.fixture
def record(nestprof, build_program):
    """record(shape, compiler): the profile, and the seconds that the program printed."""

    def run(shape, compiler, policy="passive", flags=(), schedule="static"):
        program = build_program(SOURCE, ["-fopenmp", *flags], compiler)
        env = {"OMP_WAIT_POLICY": policy, "OMP_SCHEDULE": schedule}
        profile = nestprof.record(program, shape, env=env)
        return profile, [float(word) for word in profile.stdout.split()]

    return run


def work_under(nestprof, profile, caller, *options):
    rows = nestprof.rows(profile, "--under", f"^{caller}$", *options)
    return sum(row["total"] for name, row in rows.items() if name == "work")


def about(seconds):
    return pytest.approx(seconds, abs=0.12)


def row_of(nestprof, profile, name, part="rows"):
    rows = nestprof.json("threads", profile, "-n", 0)[part]
    return max((row for row in rows if row["name"] == name), key=lambda row: row["time"])


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_region_has_its_workers_and_its_line(nestprof, record, compiler):
    profile, (first, second, _) = record("triangle", compiler)
    (line,) = [n for n, text in enumerate(SOURCE.open(), 1) if "triangle's directive" in text]
    assert f"triangle [omp:{line}]" in nestprof.rows(profile)
    for caller in ("main", "triangle"):
        assert work_under(nestprof, profile, caller) == about(first + second)
    assert work_under(nestprof, profile, "triangle", "--metric", "wall", "--thread", 1) > first
    row = row_of(nestprof, profile, "triangle")
    assert (row["kind"], row["line"], row["most"]) == ("region", line, about(second))


@pytest.mark.parametrize("compiler", COMPILERS)
def test_tail_calls_tasks_and_an_idle_first_thread(nestprof, record, compiler):
    profile, _ = record("paths", compiler)
    for caller, seconds in {"jumps": 0.2, "second_only": 0.3, "tasks": 0.36}.items():
        assert work_under(nestprof, profile, caller) == about(seconds)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_nested_regions(nestprof, record, compiler):
    profile, (first, second, _) = record("nested", compiler)
    assert work_under(nestprof, profile, "nested") == about(first + second)


def test_a_region_with_several_callers_is_shared_out_with_a_warning(nestprof, record):
    profile, (first, second, _) = record("callers", "gcc")
    shares = [work_under(nestprof, profile, caller, "--thread", 1) for caller in ("once", "thrice")]
    assert min(shares) > 0
    assert sum(shares) == about(second)
    assert any("several callers" in text for text in nestprof.json("top", profile)["warnings"])


@pytest.mark.parametrize("compiler", COMPILERS)
def test_regions_without_debug_information(nestprof, record, compiler):
    profile, (first, second, _) = record("triangle", compiler, flags=["-g0"])
    assert work_under(nestprof, profile, "triangle") == about(first + second)
    assert row_of(nestprof, profile, "triangle")["line"] is None


def test_regions_of_a_stripped_program(nestprof, build_program, tmp_path):
    program = shutil.copy(build_program(SOURCE, ["-fopenmp"], "gcc"), tmp_path)
    execute(["strip", program])
    env = {"OMP_WAIT_POLICY": "passive", "OMP_SCHEDULE": "static"}
    profile = nestprof.record(program, "triangle", env=env)
    rows = [row for row in nestprof.json("threads", profile)["rows"] if row["kind"] == "region"]
    assert max(row["most"] for row in rows) == about(float(profile.stdout.split()[1]))


def test_a_fortran_region(nestprof, build_program):
    profile = nestprof.record(build_program("omp_triangle.f90", "-fopenmp"))
    row = row_of(nestprof, profile, "grid::triangle")
    assert row["line"] == 8
    assert row["most"] > row["least"]


@pytest.mark.parametrize("compiler, policy", [("gcc", "active"), ("clang", "passive")])
def test_a_serial_section(nestprof, record, compiler, policy):
    profile, (_, _, alone) = record("serial", compiler, policy)
    row = row_of(nestprof, profile, "update")
    assert (row["kind"], row["lost"]) == ("serial", about(alone / 2))


@pytest.mark.parametrize("shape", ["mutex", "critical"])
def test_a_contended_lock(nestprof, record, shape):
    profile, _ = record(shape, "gcc")
    assert row_of(nestprof, profile, "queue_up", "locks")["time"] > 0.05


def test_threads_hang_under_their_creator(nestprof, build_program):
    profile = nestprof.record(build_program("own_threads.cc"), "split")
    first, second = map(float, profile.stdout.split())
    assert work_under(nestprof, profile, "split") == about(first + second)
    assert row_of(nestprof, profile, "split")["most"] == about(second)


def test_a_consumer_is_not_under_the_call_that_only_started_it(nestprof, build_program):
    profile = nestprof.record(build_program("own_threads.cc"), "queue")
    assert nestprof.rows(profile, "--metric", "wall", "--thread", 1).keys() & {"consume"}
    assert "start_consumer" not in nestprof.rows(profile, "--metric", "wall", "--thread", 1)
    kinds = {each["kind"] for each in nestprof.json("report", profile)["diagnoses"]}
    assert not kinds & {"thread-imbalance", "serial-section", "lock"}
