"""What the report says of memory: the job's line, its limit, a kill, and growth."""

import math
import os
import re

import pytest

from made_heaps import MIB, RUNNING, Held, Image, made_heap
from made_walls import Thread, made_wall
from support import BINARY, ROOT, execute

SENTENCE, SAMPLING, JOB, HOST = 0, 1, 9, 10  # topics of notes
OF_HOST, OF_CGROUP, OF_SLURM = 1, 2, 3
NEAR_LIMIT, FOR_MEMORY = 1, 2


def host(name, peak, limit=math.nan, kind=0, kill=0, at_least=0, address=(0, 0)):
    sizes = [size * MIB for size in address]
    return HOST, name, [peak * MIB, 1, at_least, 1, limit * MIB, kind, kill, *sizes]


@pytest.fixture
def job(tmp_path):
    """One rank on each host."""

    def of(*hosts):
        threads = [Thread({"main > solve": 1}, rank=rank) for rank in range(len(hosts))]
        whole = sum(figures[0] for _, _, figures in hosts)
        at_least = max(figures[2] for _, _, figures in hosts)
        notes = [(JOB, "", [whole, 1, at_least, len(hosts)]), *hosts]
        return made_wall(tmp_path / "made.nprof", *threads, notes=notes)

    return of


def report(nestprof, profile, *options):
    return " ".join(nestprof("report", profile, *options, check=True).stdout.split())


def test_the_figure_is_the_whole_jobs_unless_a_part_is_chosen(nestprof, job):
    profile = job(host("a", 300), host("b", 500))
    text = report(nestprof, profile)
    assert "800 MiB peak memory in all" in text
    assert "The whole job held 800 MiB, its fullest host 500 MiB, its largest process 1.00" in text
    part = report(nestprof, profile, "--rank", 0)
    assert "1.00 MiB peak memory" in part and "800 MiB" not in part


def test_a_peak_that_may_have_been_missed_says_so(nestprof, job):
    profile = job(host("a", 300, at_least=1))
    assert "at least 300 MiB peak memory" in report(nestprof, profile)
    assert "held at least 300 MiB" in " ".join(nestprof("memory", profile).stdout.split())


@pytest.mark.parametrize(
    "tight, words",
    [
        (host("b", 900, 1000, OF_CGROUP), "near its limit: the job held 900 MiB on b, 90.0% of"),
        (host("b", 900, 600, OF_SLURM), "over its limit"),
        (host("b", 900, 1000, OF_HOST), "more hosts"),
        (host("b", 100, address=(1000, 950)), "95.0% of the 1000 MiB that `ulimit -v` allows"),
    ],
)
def test_a_peak_near_the_limit(nestprof, job, tight, words):
    found = nestprof.json("report", job(host("a", 2000, 8000, OF_HOST), tight))
    assert words in found["findings"][0]
    assert found["next"].startswith("nestprof memory ")


def test_room_to_spare_is_not_mentioned(nestprof, job):
    roomy = host("a", 700, 1000, OF_CGROUP, address=(4000, 2000))
    assert "limit" not in report(nestprof, job(roomy))


@pytest.mark.parametrize(
    "kill, words",
    [(FOR_MEMORY, "killed for want of memory"), (NEAR_LIMIT, "killed, probably for want")],
)
def test_a_kill_opens_the_report(nestprof, job, kill, words):
    profile = job(host("a", 990, 1000, OF_CGROUP, kill))
    text = report(nestprof, profile)
    assert text.index(words) < text.index("This profile has no heap") < text.index("wall time")
    assert "near its limit" not in text
    assert words in nestprof.json("report", profile)["findings"][0]


STEADY = {"highs": 60, "began": 1, "ended": 9}  # of ten seconds


@pytest.fixture
def growth(nestprof, tmp_path):
    def of(*images):
        run = made_heap(tmp_path / "run", *images, as_ranks=len(images) > 1)
        found = nestprof.json("report", run)["diagnoses"]
        return [each for each in found if each["kind"] == "memory-growth"]

    return of


def test_growth_is_found_on_a_rank_that_is_not_the_largest(growth):
    grower = Image(
        Held("main > cache", live=120 * MIB, **STEADY),
        Held("main > log", live=50 * MIB, **STEADY),
        pid=200,
    )
    (found,) = growth(Image(Held("main > setup", live=900 * MIB)), grower)
    assert [found[key] for key in ("name", "rank", "line", "seconds")] == ["cache", 1, 2, None]
    assert found["text"] == (
        "Memory grows steadily on rank 1: cache gains 120 MiB in 8.00 s, and holds it at the end. "
        "log (solver.py:2) gains 50.0 MiB more."
    )


def test_growth_that_is_freed_at_the_end_still_counts(growth):
    (found,) = growth(Image(Held("main > hits", peak=120 * MIB, **STEADY)))
    assert "frees it" in found["text"]


def test_growth_of_a_running_job(growth):
    (found,) = growth(Image(Held("main > hits", live=120 * MIB, **STEADY), ending=RUNNING))
    assert "hits gains 120 MiB" in found["text"]


@pytest.mark.parametrize(
    "held",
    [
        Held("load", live=120 * MIB, highs=60, began=0, ended=6),
        Held("output", live=120 * MIB, highs=60, began=8, ended=10),
        Held("main > <frozen importlib._bootstrap>:_find_and_load", live=120 * MIB, **STEADY),
        Held("log", live=18 * MIB, **STEADY),
        Held("noisy", live=120 * MIB, error=30 * MIB, **STEADY),
    ],
    ids=lambda held: held.path,
)
def test_start_ups_endings_trifles_and_noise_are_no_growth(growth, held):
    assert not growth(Image(Held("mesh", live=200 * MIB), held))


def kinds(nestprof, profile):
    return [each["kind"] for each in nestprof.json("report", profile)["diagnoses"]]


@pytest.mark.parametrize(
    "where, is_growth",
    [("main > loading", False), ("main > loading > [page faults]", True), ("main > solve", True)],
)
def test_a_line_that_does_all_the_work_is_loading(nestprof, tmp_path, where, is_growth):
    heap = [Held("main > loading", live=120 * MIB, **STEADY)]
    profile = made_wall(tmp_path / "p", Thread({where: 10}), heap=heap, peak_time=9)
    assert ("memory-growth" in kinds(nestprof, profile)) == is_growth


@pytest.mark.parametrize(
    "last, is_growth", [("main > spike > [page faults]", True), ("main > spike", False)]
)
def test_touching_a_last_large_block_does_not_hide_growth(nestprof, tmp_path, last, is_growth):
    heap = [
        Held("main > log", live=120 * MIB, highs=60, began=0.1, ended=5),
        Held("main > spike", peak=200 * MIB),
    ]
    thread = Thread({"main > solve_all": 5, last: 5})
    profile = made_wall(tmp_path / "p", thread, heap=heap, peak_time=5.1)
    assert ("memory-growth" in kinds(nestprof, profile)) == is_growth


def test_growth_is_told_behind_three_other_diagnoses(nestprof, tmp_path):
    thread = Thread(
        {
            "main > save_all > [file] > /data/out": 3,
            "main > pause_a_bit > [sleep]": 3,
            "main > touch > [page faults]": 3,
            "main > solve_all": 1,
        }
    )
    heap = [Held("main > log", live=120 * MIB, **STEADY)]
    profile = made_wall(tmp_path / "p", thread, heap=heap, peak_time=9)
    assert kinds(nestprof, profile).index("memory-growth") >= 3
    assert "Memory grows steadily: log (solver.c:3) gains 120 MiB" in report(nestprof, profile)


def test_the_samplers_warnings_stay_with_the_times(nestprof, tmp_path):
    slow = (SAMPLING, "", [250, 100, 10e9, 10e9])
    lost = (SENTENCE, "A rank's file was cut short.", [])
    heap = [Held("main > log", live=MIB)]
    profile = made_wall(tmp_path / "p", Thread({"main": 10}), heap=heap, notes=[slow, lost])
    assert "The sampler reached 10 Hz" in nestprof.json("top", profile)["warnings"][0]
    for view in ("memory", "top", "ranks"):
        assert nestprof.json(view, profile, "--metric", "heap-peak")["warnings"] == [lost[1]]


def test_a_recorded_run_names_its_holder(nestprof):
    script = 'def table(): return b"1" * (64 << 20)\nkept = table()'
    text = report(nestprof, nestprof.record("/usr/bin/python3", "-c", script))
    assert re.search(r"The whole job held [^;]*; table held 6[4-9]\.\d MiB\.", text)


def test_memory_that_was_never_touched_is_not_called_held(nestprof):
    script = "def table(): return bytes(256 << 20)\nkept = table()"
    text = report(nestprof, nestprof.record("/usr/bin/python3", "-c", script))
    assert re.search(r"; table had allocated 25[6-9] MiB\.", text)


def test_the_manuals_commands_run_as_written(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/memory.md").read_text(), re.M | re.S)
    path = {"PATH": f"{BINARY.parent}:/usr/bin:{os.environ['PATH']}"}
    output = execute(["bash", "-ec", "".join(blocks)], cwd=tmp_path, env=path).stdout
    assert re.search(r"100 MiB +summarise \(cache.py:20\)", output)
    assert "cache.append" in output
