"""`memory` and the heap's metrics, on heaps whose every figure is known."""

import csv
import gzip
import struct

import pytest

from made_heaps import (
    EXECED,
    HEADER,
    MIB,
    OWN_ALLOCATOR,
    RUNNING,
    SANITIZER,
    TURNED_OFF,
    Held,
    Image,
    made_heap,
)
from support import ROOT

NUMPY = "/env/lib/python3.12/site-packages/numpy/numeric.py"
STEADY = {"highs": 60, "began": 1, "ended": 9}
USUAL = (
    Held(f"main > spike > {NUMPY}:ones", peak=200 * MIB),
    Held("main > cache", live=120 * MIB, **STEADY),
    Held("main > table", live=30 * MIB, error=3 * MIB),
    Held("main > other > table", live=20 * MIB, error=4 * MIB, thread=1),
    Held("main > churn", peak=0, allocated=2000 * MIB),
)


@pytest.fixture
def usual(tmp_path):
    return made_heap(tmp_path / "usual", Image(*USUAL, resident=400 * MIB))


def in_mib(document, field="peak"):
    return {row["name"]: row[field] / MIB for row in document["rows"] if row[field] is not None}


def test_holders_are_the_users_functions(nestprof, usual):
    nestprof("pack", usual, "-o", "p", check=True)
    memory = nestprof.json("memory", usual)
    assert nestprof.json("memory", "p") == memory
    assert list(in_mib(memory).items()) == [
        *{"spike": 200, "cache": 120, "table": 50, "churn": 0, "[not on the heap]": 30}.items()
    ]
    assert in_mib(memory, "at_end") == {"spike": 0, "cache": 120, "table": 50, "churn": 0}
    assert in_mib(memory, "growth") == {"spike": 0, "cache": 120, "table": 0, "churn": 0}
    assert in_mib(memory, "allocated")["churn"] == 2000
    assert [row["fate"] for row in memory["rows"]] == ["freed", "grows", "held", "freed", None]
    assert (memory["peak"], memory["peak_error"], memory["peak_time"]) == (370 * MIB, 5 * MIB, 4)
    assert memory["peak_memory"] == 400 * MIB


def test_text_and_csv(nestprof, usual):
    text = nestprof("memory", usual, check=True).stdout
    assert text.startswith("Peak 370 MiB of heap, at 4.00 s.")
    assert "grows by 2.00 MiB a step, and is still held" in text
    assert "standard error of 5.00 MiB" in " ".join(text.split())
    assert "allocated and freed 1.95 GiB" in text
    assert "leak" not in text
    lines = nestprof("memory", usual, "--format", "csv", "-n", 1, check=True).stdout.splitlines()
    assert [row["name"] for row in csv.DictReader(lines)] == ["spike", "[not on the heap]"]


@pytest.mark.parametrize(
    "options, expected",
    [
        (["--under", "other"], {"table": 20}),
        (["--thread", "1"], {"table": 20}),
        (["--match", "^c", "--sort", "allocated"], {"churn": 0, "cache": 120}),
        (["--where", "at_end > 100MiB or growth > 0"], {"cache": 120}),
        (["--metric", "heap-live", "--match", "spike|table"], {"table": 50, "spike": 200}),
    ],
)
def test_options_choose_data_and_rows(nestprof, usual, options, expected):
    assert list(in_mib(nestprof.json("memory", usual, *options)).items()) == [*expected.items()]


def test_by_line(nestprof, usual):
    rows = nestprof.json("memory", usual, "--by", "line", "--match", "table")["rows"]
    assert [(row["line"], row["peak"]) for row in rows] == [(2, 30 * MIB), (3, 20 * MIB)]


@pytest.mark.parametrize(
    "options", ["--metric cpu", "--stat sum", "--by module", "--rank 3", "--sort size"]
)
def test_what_does_not_apply_is_refused(nestprof, usual, options):
    done = nestprof("memory", usual, *options.split())
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize(
    "shape",
    [{"ended": 3}, {"began": 8.5}, {"highs": 3}, {"area": 0.9}, {"area": 0.05}],
    ids=["a start-up", "a late burst", "few steps", "an early jump", "a late jump"],
)
def test_only_steady_growth_counts(nestprof, tmp_path, shape):
    run = made_heap(tmp_path / "run", Image(Held("main", live=120 * MIB, **STEADY | shape)))
    (row,) = nestprof.json("memory", run)["rows"]
    assert (row["growth"], row["fate"]) == (0, "held")


def test_growth_may_end_before_a_last_phase(nestprof, tmp_path):
    held = Held("main", live=120 * MIB, highs=60, began=2, ended=5)
    (row,) = nestprof.json("memory", made_heap(tmp_path / "run", Image(held)))["rows"]
    assert (row["growth"], row["fate"]) == (120 * MIB, "grows")


@pytest.mark.parametrize("below", [f"{NUMPY}:define > <string>:made", "xmalloc"])
def test_helpers_hold_for_their_caller(nestprof, tmp_path, below):
    held = Held(f"load > {below}", live=MIB)
    assert in_mib(nestprof.json("memory", made_heap(tmp_path / "run", Image(held)))) == {"load": 1}


def test_the_process_with_the_highest_peak_is_shown(nestprof, tmp_path):
    images = [
        Image(Held(f"work{number}", peak=size * MIB), pid=100 + 10 * number)
        for number, size in enumerate([10, 30, 20])
    ]
    job = made_heap(tmp_path / "job", *images, as_ranks=True)
    memory = nestprof.json("memory", job)
    assert (memory["rank"], memory["peak"], in_mib(memory)) == (1, 30 * MIB, {"work1": 30})
    assert in_mib(nestprof.json("memory", job, "--rank", "0,2")) == {"work2": 20}
    pool = made_heap(tmp_path / "pool", *images)
    assert "the largest of 3 processes" in nestprof("memory", pool).stdout
    assert nestprof.json("memory", pool)["pid"] == 110
    for summed in ([pool], [job, "--stat", "sum"]):
        text = nestprof("top", *summed, "--metric", "heap-peak").stdout
        assert "each at its own peak: 60.0 MiB" in text


def test_scale_finds_what_every_rank_has_a_copy_of(nestprof, tmp_path):
    def job(ranks):
        held = Held("main > mesh", live=400 * MIB // ranks), Held("main > table", live=40 * MIB)
        images = [Image(*held, pid=100 + rank) for rank in range(ranks)]
        return made_heap(tmp_path / f"n{ranks}", *images, as_ranks=True)

    words = ("scale", job(1), job(4), "--metric", "heap-peak")
    scale = nestprof.json(*words)
    assert (scale["unit"], in_mib(scale, "lost")) == ("bytes", {"table": 30, "mesh": 0})
    text = " ".join(nestprof(*words).stdout.split())
    assert "from 440 MiB to 140 MiB. The ideal is 110 MiB. The first cause is table" in text
    assert nestprof(*words, "-o", "page.html").returncode == 2


def test_many_ranks_answer_from_a_summary(nestprof, tmp_path):
    sizes = [(rank * 37) % 211 + 1 for rank in range(211)]
    images = [Image(Held("work", live=size * MIB), pid=1000 + size) for size in sizes]
    job = made_heap(tmp_path / "job", *images, as_ranks=True)
    nestprof("pack", job, "-o", "p", check=True)
    memory = nestprof.json("memory", "p")
    assert (memory["rank"], memory["peak"]) == (sizes.index(211), 211 * MIB)
    assert memory == nestprof.json("memory", job)


@pytest.mark.parametrize(
    "before, peaks", [(50, {"wrapper": 50, "work": 0}), (5, {"work": 20, "wrapper": 0})]
)
def test_exec_frees_all_and_adds_no_peaks(nestprof, tmp_path, before, peaks):
    wrapper = Image(Held("wrapper", live=before * MIB), ending=EXECED)
    run = made_heap(tmp_path / "run", wrapper, Image(Held("work", live=20 * MIB), start=10))
    memory = nestprof.json("memory", run)
    assert in_mib(memory) == peaks
    assert in_mib(memory, "at_end") == {"wrapper": 0, "work": 20}
    assert memory["peak_time"] == (4 if before > 20 else 14)


def test_untouched_memory_is_claimed_only_of_a_process_that_ended(nestprof, tmp_path):
    held = Held("reserve", live=500 * MIB, mapped=True)
    ended = made_heap(tmp_path / "ended", Image(held, resident=100 * MIB))
    killed = made_heap(tmp_path / "killed", Image(held, resident=100 * MIB, ending=RUNNING))
    assert nestprof.json("memory", ended)["untouched"] == 400 * MIB
    assert "mapped" in nestprof("memory", ended).stdout
    memory = nestprof.json("memory", killed)
    assert (memory["peak"], memory["untouched"]) == (500 * MIB, None)


@pytest.mark.parametrize(
    "standing, words",
    [(TURNED_OFF, "--no-heap"), (OWN_ALLOCATOR, "allocator of its own"), (SANITIZER, "sanitizer")],
)
def test_it_says_why_there_is_no_heap(nestprof, tmp_path, standing, words):
    run = made_heap(tmp_path / "run", Image(standing=standing, resident=MIB))
    nestprof("pack", run, "-o", "p", check=True)
    memory = nestprof.json("memory", "p")
    assert (memory["peak"], memory["rows"], memory["peak_memory"]) == (None, [], MIB)
    assert words in memory["warnings"][-1]
    assert "`nestprof memory` says why" in nestprof("top", "p", "--metric", "heap-peak").stderr


def test_an_old_file_says_what_to_do(nestprof):
    memory = nestprof.json("memory", ROOT / "tests/fixtures/v1/serial.nprof")
    assert memory["peak"] is None and memory["peak_memory"] > 0
    assert "record it again" in memory["warnings"][-1]


def test_runs_added_up_have_no_peak(nestprof, usual):
    memory = nestprof.json("memory", usual, usual)
    assert memory["peak"] is None and "no one peak" in memory["warnings"][-1]
    assert nestprof.json("memory", usual, usual, "--as-ranks")["peak"] == 370 * MIB


def test_other_views_take_the_metrics(nestprof, usual, tmp_path):
    for metric, total in {"heap-peak": 370, "heap-live": 170, "heap-allocated": 2370}.items():
        assert nestprof.json("tree", usual, "--metric", metric)["total"] == total * MIB
    peak = ("--metric", "heap-peak")
    assert nestprof.rows(usual, *peak)["spike"]["self"] == 200 * MIB
    assert nestprof.rows(usual, *peak, "--internals")["ones"]["self"] == 200 * MIB
    assert "370 MiB +/- 5.00 MiB" in nestprof("top", usual, *peak).stdout
    assert in_mib(nestprof.json("callers", usual, "table", *peak), "total")["other"] == 20
    assert nestprof.json("lines", usual, "spike", *peak)["rows"][0]["total"] == 200 * MIB
    nestprof("flame", usual, *peak, "-o", "f.svg", check=True)
    assert "spike" in (tmp_path / "f.svg").read_text()
    nestprof("convert", usual, *peak, "--to", "pprof", "-o", "p.gz", check=True)
    assert b"heap-live" in gzip.decompress((tmp_path / "p.gz").read_bytes())
    assert nestprof.json("top", "p.gz")["total"] == 370 * MIB
    assert "spike" not in nestprof("tree", usual, "--threshold", 0, check=True).stdout


@pytest.mark.parametrize(
    "size, error, status", [(110, 0, 1), (104, 0, 0), (110, 1, 1), (110, 4, 0)]
)
def test_the_gate_knows_the_sampling_error(nestprof, tmp_path, size, error, status):
    old, new = (
        made_heap(tmp_path / name, Image(Held("main > load", peak=mib * MIB, error=error * MIB)))
        for name, mib in (("old", 100), ("new", size))
    )
    for rows in ([], ["--match", "load"]):
        done = nestprof("diff", old, new, "--metric", "heap-peak", "--fail-over", "5%", *rows)
        assert done.returncode == status


@pytest.mark.parametrize("damage", ["short tally", "short record", "no record"])
def test_damage_is_reported(nestprof, tmp_path, damage):
    image = Image(*USUAL)
    body = bytearray(image.body)
    at, field, value = {
        "short tally": (image.last_tally, 2, 8),
        "short record": (image.heap, 2, 1),
        "no record": (image.heap, 0, 0),
    }[damage]
    struct.pack_into("<H", body, at - HEADER.size + field, value)
    image.body = bytes(body)
    warnings = nestprof.json("memory", made_heap(tmp_path / "run", image))["warnings"]
    assert any("Only part" in warning and "heap" in warning for warning in warnings)


def test_a_holder_that_rests_on_one_sample_says_so(nestprof, tmp_path):
    held = Held("mesh", live=4 * MIB, error=MIB), Held("chance", live=MIB, error=1002 << 10)
    memory = nestprof.json("memory", made_heap(tmp_path / "run", Image(*held)))
    assert [row["text"] for row in memory["rows"]] == ["held at the end", "too few samples to tell"]


def test_ranks_tells_when_it_adds_up_peaks(nestprof, tmp_path):
    images = [Image(Held("work", live=50 * MIB), pid=pid) for pid in (100, 200)]
    for as_ranks in (False, True):
        run = made_heap(tmp_path / str(as_ranks), *images, as_ranks=as_ranks)
        findings = nestprof.json("ranks", run, "--metric", "heap-peak")["findings"]
        assert any("each at its own peak" in words for words in findings) != as_ranks
