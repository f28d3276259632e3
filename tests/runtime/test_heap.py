"""The heap's source: whose blocks they are, in front of each allocator, and when it steps aside."""

import sys

import pytest

from mpi_jobs import on_two_ranks
from python_package import IMPORTABLE
from support import RUNTIME, Nestprof, execute, require

MB = 1 << 20
LINKED = [f"-L{RUNTIME.parent}", f"-Wl,-rpath,{RUNTIME.parent}", "-lnestprof"]
LIBRARIES = {"jemalloc": "libjemalloc.so.2", "tcmalloc": "libtcmalloc_minimal.so.4"}
GLIBCS_DEBUGGER = "-print-file-name=libc_malloc_debug.so.0"
WAYS_IN = "malloc calloc realloc reallocarray aligned_alloc posix_memalign memalign valloc new"
KEPT = {f"by_{way}": size for size, way in enumerate([*WAYS_IN.split(), "aligned_new"], 5)}
KEPT |= {"despite_failure": 15, "in_timer": 16}


def library(name):
    return require(execute(["gcc", f"-print-file-name={LIBRARIES[name]}"]).stdout.strip())


def linked(build_program, *flags):
    compiled = build_program("heap_holders.cc", "-c", name="heap_holders.o")
    return build_program(compiled, [*flags, *LINKED], "g++")


def totals(nestprof, profile, metric, *options):
    rows = nestprof.rows(profile, "--metric", metric, *options)
    return {name: row["total"] or 0 for name, row in rows.items()}


@pytest.fixture(
    scope="module",
    params=["glibc", *(f"{name} {way}" for name in LIBRARIES for way in ("preloaded", "linked"))],
)
def with_allocator(request, build_program, tmp_path_factory):
    """A nestprof, and a function with which it records a scenario in front of each allocator."""
    name, _, way = request.param.partition(" ")
    program = linked(build_program, *([library(name)] if way == "linked" else []))
    nestprof = Nestprof(tmp_path_factory.mktemp("heap"))
    preload = ["env", f"LD_PRELOAD={library(name)}"] if way == "preloaded" else []
    return nestprof, lambda scenario: nestprof.record(*preload, program, scenario)


@pytest.fixture
def holders(build_program):
    return linked(build_program)


def test_large_blocks_are_exact(with_allocator):
    nestprof, record = with_allocator
    recording = record("large_blocks")
    expected = {
        "heap-peak": KEPT | {"freed_elsewhere": 0, "spike": 64, "after_the_peak": 0},
        "heap-live": KEPT | {"freed_elsewhere": 0, "spike": 0, "after_the_peak": 18},
        "heap-allocated": KEPT | {"by_realloc": 4 + 7, "spike": 64, "after_the_peak": 18},
    }
    for metric, sizes in expected.items():
        found = totals(nestprof, recording, metric)
        # A thread, an exception and a timer bring small blocks of libc's, which may be picked.
        for name in ("freed_elsewhere", "despite_failure", "in_timer"):
            found[name] = found.get(name, 0) // MB * MB
        assert {name: found.get(name, 0) / MB for name in sizes} == sizes, metric
    assert totals(nestprof, recording, "heap-live", "--under", "^setup$")["in_timer"] // MB == 16


def test_small_blocks_are_estimated(with_allocator):
    nestprof, record = with_allocator
    rows = {row["name"]: row for row in nestprof.json("memory", record("small_blocks"))["rows"]}
    kept = rows["keep_small"]
    assert 0 < kept["at_end_error"] < 30 * MB
    assert kept["at_end"] == pytest.approx(100 * MB, abs=7 * kept["at_end_error"])
    assert rows["churn"]["at_end"] == 0
    assert rows["churn"]["allocated"] > 0


@pytest.mark.parametrize("name", LIBRARIES)
def test_an_allocator_may_be_linked_after_nestprof(nestprof, build_program, name):
    compiled = build_program("heap_lookups.c", "-c", name="heap_lookups.o")
    program = build_program(compiled, ["-Wl,--as-needed", *LINKED, library(name)], "gcc")
    recording = nestprof.record(program)
    assert LIBRARIES[name] in recording.stdout
    assert totals(nestprof, recording, "heap-live")["kept"] == 8 * MB


def test_functions_that_are_looked_up_by_name(nestprof, build_program):
    recording = nestprof.record(build_program("heap_lookups.c"))
    # UCX and Open MPI patch the munmap that they find so, and must see the one that free calls.
    assert recording.stdout.split("\n")[0].endswith("/libc.so.6")
    live = totals(nestprof, recording, "heap-live")
    assert (live["kept"], live.get("freed_by_name", 0)) == (8 * MB, 0)
    assert totals(nestprof, recording, "heap-allocated")["freed_by_name"] == 16 * MB


def test_more_blocks_than_the_table_holds(nestprof, holders):
    recording = nestprof.record(holders, "many_blocks")
    peak = totals(nestprof, recording, "heap-peak")["many_blocks"]
    assert peak == pytest.approx(int(recording.stdout), rel=0.02)
    assert totals(nestprof, recording, "heap-live").get("many_blocks", 0) < MB


def test_a_forked_child_holds_only_its_own(nestprof, holders):
    memory = nestprof.json("memory", nestprof.record(holders, "forks"))
    assert {row["name"]: row["peak"] for row in memory["rows"] if row["kind"] == "heap"} == {
        "in_child": 30 * MB
    }


def test_each_rank_has_its_own_heap(nestprof, build_program):
    program = build_program("heap_leak.c", compiler="mpicc.openmpi")
    recording = on_two_ranks(nestprof, "openmpi", program)
    assert nestprof.json("memory", recording)["rank"] == 1
    for rank, lost in enumerate((0, 400 * MB)):
        memory = nestprof.json("memory", recording, "--rank", rank, "-n", 0)
        rows = {row["name"]: row for row in memory["rows"]}
        assert (rows["setup"]["peak"], rows["setup"]["at_end"]) == (100 * MB, 0)
        assert (rows["remesh"]["allocated"], rows["remesh"]["at_end"]) == (400 * MB, lost)


def test_fortran_arrays(nestprof, build_program):
    recording = nestprof.record(build_program("heap_arrays.f90", "-O0"))
    rows = {row["name"].split("::")[-1]: row for row in nestprof.json("memory", recording)["rows"]}
    assert (rows["make_field"]["peak"], rows["make_field"]["at_end"]) == (8 * MB, 8 * MB)
    assert rows["use_scratch"]["peak"] == pytest.approx(24 * MB, abs=MB)  # and print's buffers
    assert rows["use_scratch"]["at_end"] < MB


def test_the_allocators_time_stays_the_programs(nestprof, holders):
    rows = nestprof.rows(nestprof.record(holders, "clears"))
    assert rows.get("[nestprof]", {"self": 0})["self"] < rows["clears"]["total"] / 2


def why_not(nestprof, profile):
    done = nestprof("memory", profile, check=True)
    assert "heap-peak" not in nestprof("info", profile, check=True).stdout
    return " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("-DOWN_MALLOC -fno-builtin", "an allocator of its own"),
        ("-fsanitize=address", "a sanitizer"),
    ],
)
def test_it_steps_aside_and_says_so(nestprof, build_program, flags, reason):
    recording = nestprof.record(build_program("harm_allocator.c", flags), "allocates")
    assert reason in why_not(nestprof, recording)


def test_it_steps_aside_for_a_preloaded_malloc_that_it_does_not_know(nestprof, holders):
    preload = f"LD_PRELOAD={require(execute(['gcc', GLIBCS_DEBUGGER]).stdout.strip())}"
    recording = nestprof.record("env", preload, holders, "large_blocks")
    assert "LD_PRELOAD" in why_not(nestprof, recording)


def test_it_can_be_turned_off(nestprof, holders):
    recording = nestprof.record(holders, "large_blocks", options=["--no-heap"])
    assert "without --no-heap" in why_not(nestprof, recording)


def test_a_recording_from_inside_says_that_it_has_none(nestprof):
    source = "import nestprof\nwith nestprof.record('block.nprof'): held = bytearray(20 << 20)"
    execute([sys.executable, "-c", source], env=IMPORTABLE, cwd=nestprof.directory)
    assert "recording began inside the process" in why_not(nestprof, "block.nprof")
