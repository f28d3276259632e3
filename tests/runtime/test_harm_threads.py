"""Whatever its threads do, on whatever stacks, a program is unharmed and its profile is right."""

import shutil
import sys

import pytest

import support
from harm import BACKINGS
from harm_profile import BOTH_CLOCKS, assert_right_profile, reported
from scenarios import EDGE
from timers import LINK


@pytest.fixture
def loader(build_program):
    return build_program("harm_loader.cc", "-ldl")


@pytest.fixture
def threads(build_program):
    return build_program("harm_threads.c", "-fopenmp -ldl -lrt -Wl,-z,now")


@pytest.fixture
def stacks(build_program):
    # Lazy binding needs more stack than some of these have.
    return build_program("harm_stacks.c", "-D_FORTIFY_SOURCE=2 -Wl,-z,now")


@pytest.fixture
def plugins(build_program, tmp_path):
    """plugins(flags...): two libraries that differ only in the name of a function."""

    def build(*flags):
        return [
            shutil.copy(
                build_program("harm_plugin.c", [f"-DNAME={name}", *flags], shared=True),
                tmp_path / f"lib{name}.so",
            )
            for name in ("alpha", "omega")
        ]

    return build


@pytest.mark.parametrize(
    "loop", ["dlopen", "iconv", "exceptions", "backtrace", "dl_iterate_phdr", "malloc", "all"]
)
def test_threads_inside_the_locks_of_libc(unharmed, nestprof, loader, plugins, loop):
    run = unharmed(loader, loop, *plugins())
    totals = assert_right_profile(nestprof, run, whole=0.97)
    if loop == "dlopen":
        assert totals["alpha"] == pytest.approx(totals["omega"], rel=0.5)
        assert totals["alpha"] > 0


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("scenario", ["replaces", "rebuilds"])
def test_a_library_in_the_place_of_another_has_its_own_names(
    unharmed, nestprof, loader, plugins, scenario, build_id
):
    run = unharmed(loader, scenario, *plugins(f"-Wl,--build-id={build_id}"))
    expected = reported(run)
    del expected["same_place"]
    if scenario == "rebuilds":  # the first build is gone, and its names with it
        del expected["alpha"]
    assert_right_profile(nestprof, run, expected)


def test_a_library_loaded_after_the_main_thread_has_ended(unharmed, nestprof, loader, plugins):
    assert_right_profile(nestprof, unharmed(loader, "outlives_main", *plugins()))


def test_a_plugin_may_bring_the_runtime_with_it(unharmed, nestprof, loader, plugins):
    linked = plugins("-DTIMED", *LINK)
    assert_right_profile(nestprof, unharmed(loader, "loads_late", *linked))


@BOTH_CLOCKS
@pytest.mark.one_finder
def test_short_threads_are_counted(unharmed, nestprof, threads, rate):
    assert_right_profile(nestprof, unharmed(threads, "short_threads", 2000, rate=rate), whole=0.9)


def test_ended_threads_take_no_memory(nestprof, threads):
    runs = [nestprof.record(threads, "short_threads", count) for count in (1100, 5000)]
    few, many = (nestprof.json("info", run)["peak_memory"] for run in runs)
    assert many - few < 500_000


@pytest.mark.parametrize(
    "scenario",
    [
        "descriptors",
        "blocked",
        "sigwait",
        "signalfd",
        "cancelled deferred",
        "cancelled asynchronous",
        "cancellation_pending",
        "minimal_stack",
        "main_exits_first",
        "libc_threads",
        "openmp",
    ],
)
@pytest.mark.one_finder
def test_the_lives_of_threads(unharmed, nestprof, threads, scenario):
    assert_right_profile(nestprof, unharmed(threads, *scenario.split()), whole=0.97)


@BACKINGS
@pytest.mark.parametrize("scenario", ["changes_identity", "forbids_threads"])
@pytest.mark.one_finder
def test_threads_of_our_own_are_not_in_the_way(unharmed, nestprof, threads, scenario, backing):
    run = unharmed(threads, scenario, env={"NESTPROF_BACKING": backing})
    assert_right_profile(nestprof, run, whole=0.97)


def test_memory_is_measured_after_the_main_thread_has_ended(nestprof, threads):
    # getrusage would go on reporting the peak of this larger image, which is not recorded.
    script = "import os, sys; held = b'x' * 60_000_000; os.execvp('env', sys.argv[1:])"
    command = (
        "env",
        f"LD_PRELOAD={support.RUNTIME}",
        "NESTPROF_OUTPUT=late",
        threads,
        "grows_after_main",
    )
    support.execute([sys.executable, "-c", script, *command], cwd=nestprof.directory)
    assert 30 << 20 < nestprof.json("info", "late.d")["peak_memory"] < 50 << 20


def test_each_caller_keeps_its_version_of_pthread_kill(unharmed, nestprof, threads, build_program):
    library = build_program("harm_old_library.c", shared=True)
    command = (threads, "probes_ended_thread", library)
    run = unharmed(*command)
    assert_right_profile(nestprof, run)
    assert support.execute(command, env={"LD_PRELOAD": support.RUNTIME}).stdout == run.stdout


@pytest.mark.one_finder
def test_threads_alive_at_exit(unharmed, nestprof, threads):
    run = unharmed(threads, "alive_at_exit")
    expected = reported(run)
    usage = expected.pop("usage")  # they work on after it is read
    assert_right_profile(nestprof, run, expected, whole=0.97)
    assert nestprof.json("top", run)["total"] >= usage - EDGE


@pytest.mark.parametrize(
    "scenario",
    [
        "own_stack 8192",
        "own_stack 262144",
        "freed_stack",
        "nested_handlers",
        "timed_handlers",
        "no_stack",
        "disarmed",
        "overflow",
        "contexts",
    ],
)
def test_the_programs_own_stacks(unharmed, nestprof, stacks, scenario):
    assert_right_profile(nestprof, unharmed(stacks, *scenario.split()))


def test_a_handler_reports_the_overflow_of_the_main_stack(unharmed, nestprof, stacks):
    run = unharmed(stacks, "fatal_overflow", status=11)
    assert run.stdout == "stack overflow\n"
    assert_right_profile(nestprof, run)


def test_stacks_switched_by_hand_have_no_invented_callers(unharmed, nestprof, stacks):
    totals = assert_right_profile(nestprof, unharmed(stacks, "fibres"), whole=0)
    assert totals["main"] < 0.1 * totals["in_fibre"]


def test_generated_code_keeps_its_callers(unharmed, nestprof, stacks):
    totals = assert_right_profile(nestprof, unharmed(stacks, "generated_code"))
    assert 0.1 < totals["called_back"] / totals["generated_code"] < 0.9
