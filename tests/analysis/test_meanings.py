"""A metric means what its reader says, whatever its name, and any column can choose rows."""

import struct

import pytest

import support
from made_profiles import sealed

LINK = [f"-L{support.RUNTIME.parent}", f"-Wl,-rpath,{support.RUNTIME.parent}", "-lnestprof"]
PLAIN = ["messages", "bytes", "reductions", "leaked", "Ir", "samples", "cpu-clock", "objects"]
TAKEN = ["time", "cpu", "wall", "calls"]
METRICS = PLAIN + [f"user.{name}" for name in TAKEN]
BY_AMOUNT = ["quick", "third", "slow"]


def without_meanings(path):
    """A copy as release 1.0.0 sees it: the section has an unknown type, and is passed over."""
    data = path.read_bytes()
    (count,) = struct.unpack("<I", data[-16:-12])
    start = -16 - 32 * count
    assert b"MEAN\0\0\0\0" in data[start:]  # optional
    directory = sealed(data[start:-12].replace(b"MEAN", b"mean"))
    copy = path.with_name("old.nprof")
    copy.write_bytes(data[:start] + directory + data[-8:])
    return copy


@pytest.fixture(scope="module")
def recorded(module_nestprof, build_program):
    program = build_program("named_counters.c", LINK)
    return module_nestprof.record(program, *PLAIN, *TAKEN, "flops", "total", "two words").path


@pytest.fixture(params=["stored", "supplied"])
def counted(request, recorded):
    return recorded if request.param == "stored" else without_meanings(recorded)


def timers_of(nestprof, profile, *options, view="timers"):
    rows = nestprof.json(view, profile, "--metric", "time", *options)["rows"]
    return [row for row in rows if row["kind"] == "timer"]


def test_a_counter_has_a_column_whatever_its_name(nestprof, counted):
    text = nestprof("timers", counted, "--threshold", 0, check=True, env={"COLUMNS": 400}).stdout
    (heading,) = (line for line in text.splitlines() if "% run" in line)
    assert {*METRICS, "MFlop/s"} <= set(heading.split())
    assert "MiB/s" not in heading
    quick = next(
        row for row in timers_of(nestprof, counted, "--threshold", 0) if row["name"] == "quick"
    )
    assert quick["counters"] == dict.fromkeys([*METRICS, "total", "two words"], 5)
    assert (quick["flops"], quick["messages"], quick["bytes"]) == (5, None, None)
    figures = {figure["name"] for figure in nestprof.json("timers", counted)["globals"]}
    assert not figures & {"messages", "volume", "reductions"}
    assert "objects" in figures  # as PETSc's summary has it


@pytest.mark.parametrize("metric", METRICS)
def test_a_counter_is_called_by_its_name(nestprof, counted, metric):
    title = nestprof("top", counted, "--metric", metric, check=True).stdout.splitlines()[0]
    assert title == f"Total {metric}: 9"


@pytest.mark.parametrize("view", ["top", "tree"])
@pytest.mark.parametrize("column", ["flops", "messages", "user.time", "user.total", "two words"])
def test_amounts_sort_and_filter(nestprof, recorded, view, column):
    whole = ["--threshold", 0] if view == "tree" else []

    def names(*options):
        return [row["name"] for row in timers_of(nestprof, recorded, *whole, *options, view=view)]

    assert names("--sort", column) == BY_AMOUNT
    assert names("--where", f"'{column}' > 2 and '{column}' < 4") == ["third"]


def test_worked_out_columns_sort_and_filter(nestprof, recorded):
    for column in ("flop_rate", "MFlop/s"):
        rates = [
            row["flops"] / row["total"]
            for row in timers_of(nestprof, recorded, "--threshold", 0, "--sort", column)
        ]
        assert len(rates) == 3
        assert rates == sorted(rates, reverse=True)
    assert "slow" in [
        row["name"] for row in timers_of(nestprof, recorded, "--where", "longest > 19ms")
    ]


def test_an_unknown_column_lists_the_counters_too(nestprof, recorded):
    done = nestprof("timers", recorded, "--sort", "nothing")
    assert done.returncode != 0
    assert "leaked" in done.stderr


def perf_job(directory, event):
    """The files of two ranks, of which the second has three times the events."""
    paths = [directory / f"rank{rank}.txt" for rank in range(2)]
    for path, samples in zip(paths, (10, 30), strict=True):
        sample = f"app 7 1.5: 1000 {event}:\n\t401000 work+0x1 (/bin/app)\n\n"
        path.write_text(sample * samples)
    return paths


@pytest.mark.parametrize("event", ["page-faults", "cache-misses:u", "time", "cpu", "wall", "calls"])
def test_events_that_are_not_time_give_no_verdict(nestprof, tmp_path, event):
    files = perf_job(tmp_path, event)
    report = nestprof("report", "--as-ranks", *files, check=True).stdout
    assert f"of the {event} by itself" in report
    for words in ("efficiency", "balanced", "late", "Timers"):
        assert words not in report
    verdict = nestprof.json("ranks", "--as-ranks", *files)
    assert verdict["parallel_efficiency"] is verdict["late_rank"] is None
    assert "is not a time" in verdict["findings"][0]
    assert "has no timers" in nestprof("timers", "--as-ranks", *files).stderr


@pytest.mark.parametrize("event", ["cpu-clock", "cycles:P", "cpu_core/cycles/u"])
def test_events_that_stand_for_time_do(nestprof, tmp_path, event):
    verdict = nestprof.json("ranks", "--as-ranks", *perf_job(tmp_path, event))
    assert (verdict["late_rank"], verdict["load_balance"]) == (1, pytest.approx(2 / 3))


@pytest.mark.parametrize("view", ["report", "ranks"])
@pytest.mark.parametrize("metric", ["messages", "bytes", "reductions", "calls"])
def test_traffic_gives_no_verdict(nestprof, view, metric):
    job = support.ROOT / "tests/fixtures/v1/flame.nprof"
    text = nestprof(view, job, "--metric", metric, check=True).stdout
    for words in ("are balanced", "parallel efficiency", "of its time", "useful"):
        assert words not in text


def test_sorting_samples_by_an_amount_of_timers_says_so(nestprof):
    job = support.ROOT / "tests/fixtures/v1/flame.nprof"
    assert "no bytes to sort by" in nestprof("top", job, "--sort", "bytes", check=True).stderr
    assert not nestprof.json("top", job, "--sort", "bytes", "--metric", "time")["warnings"]
