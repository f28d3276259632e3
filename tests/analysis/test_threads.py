"""Regions, serial sections and locks, in made profiles, where every figure is exact."""

import csv

import pytest

from made_walls import START, Thread, made_wall
from support import ROOT

REGION = "main > triangle > triangle [omp:9]"
BARRIER = f"{REGION} > libgomp.so.1:+0x1"
IDLE = f"{START} > libgomp.so.1:+0x2"
LOCK = f"{REGION} > libc.so.6:pthread_mutex_lock > [lock]"
STARTED = "main > split > libc.so.6:[new thread] > part"


def made(nestprof, *threads):
    threads = [each if isinstance(each, Thread) else Thread(each) for each in threads]
    return made_wall(nestprof.directory / "made.nprof", *threads, counters={"rate-achieved": 250})


def cures(nestprof, profile):
    found = nestprof.json("report", profile)["diagnoses"]
    return [
        each for each in found if each["kind"] in ("thread-imbalance", "serial-section", "lock")
    ]


def brief(findings):
    return [(each["kind"], each["name"], round(each["seconds"], 4)) for each in findings]


@pytest.mark.parametrize("state", ["", " > [lock]"], ids=["spinning", "sleeping"])
def test_an_uneven_region(nestprof, state):
    profile = made(nestprof, {f"{REGION} > row": 1, BARRIER + state: 2}, {f"{REGION} > row": 3})
    view = nestprof.json("threads", profile)
    assert (view["threads"], view["serial"]) == (2, 0)
    assert view["efficiency"] == pytest.approx(2 / 3)
    (row,) = view["rows"]
    assert (row["kind"], row["name"], row["line"]) == ("region", "triangle", 9)
    assert (row["time"], row["lost"]) == pytest.approx((3, 1))
    (cure,) = cures(nestprof, profile)
    assert brief([cure]) == [("thread-imbalance", "triangle", 1)]
    assert "(solver.c:9) gives thread 1 about 3.0 times the work of thread 0" in cure["text"]
    assert cure["advice"] == "Try schedule(dynamic)."
    assert "triangle (solver.c:9)" in nestprof("threads", profile).stdout
    (record,) = csv.DictReader(nestprof("threads", profile, "--format", "csv").stdout.splitlines())
    assert (record["name"], float(record["lost"])) == ("triangle", pytest.approx(1))


def test_a_thread_without_work_belongs_to_the_team(nestprof):
    ranks = [
        Thread(seconds, rank=rank)
        for rank in range(2)
        for seconds in ({f"{REGION} > row": 2}, {f"{IDLE} > [lock]": 2})
    ]
    (cure,) = cures(nestprof, made(nestprof, *ranks))
    assert brief([cure]) == [("thread-imbalance", "triangle", 1)]
    assert "thread 1 next to none" in cure["text"]


def test_a_slow_thread_that_changes_shows_as_waiting(nestprof):
    profile = made(nestprof, {f"{REGION} > row": 2, BARRIER: 2}, {f"{REGION} > row": 2, IDLE: 2})
    (cure,) = cures(nestprof, profile)
    assert brief([cure]) == [("thread-imbalance", "triangle", 2)]
    assert "totals of work are close" in cure["text"]


def test_a_serial_section_is_the_caller_of_a_shared_helper(nestprof):
    first = {f"{REGION} > kernel": 1, "main > update > kernel": 1}
    profile = made(nestprof, first, *[{f"{REGION} > kernel": 1, IDLE: 1}] * 3)
    view = nestprof.json("threads", profile)
    assert (view["serial"], view["serial_time"]) == pytest.approx((0.5, 1))
    assert [(row["kind"], row["name"]) for row in view["rows"]] == [
        ("serial", "update"),
        ("region", "triangle"),
    ]
    assert brief(cures(nestprof, profile)) == [("serial-section", "update", 0.75)]
    assert len(nestprof.json("threads", profile, "--under", "triangle")["rows"]) == 1
    assert len(nestprof.json("threads", profile, "-n", 1)["rows"]) == 1


def test_many_small_serial_sections_are_told_as_one(nestprof):
    first = {f"{REGION} > row": 1} | {f"main > step{number}": 0.1 for number in range(10)}
    (cure,) = cures(nestprof, made(nestprof, first, {f"{REGION} > row": 1, IDLE: 1}))
    assert (cure["kind"], cure["seconds"]) == ("serial-section", pytest.approx(0.5))
    assert "in 10 functions" in cure["text"]


def test_an_earlier_process_hides_no_serial_section(nestprof):
    first = Thread({f"{REGION} > row": 1, "main > update": 1}, start=1.1, process=1)
    second = Thread({f"{REGION} > row": 1, IDLE: 1}, start=1.1, process=1)
    profile = made(nestprof, {"main > make_mesh": 1}, first, second)
    assert brief(cures(nestprof, profile)) == [("serial-section", "update", 0.5)]


def test_a_lock_is_listed_where_it_is_waited_for(nestprof):
    profile = made(nestprof, *[{f"{REGION} > tally": n, LOCK: 2 - n} for n in (1.8, 0.4)])
    (lock,) = nestprof.json("threads", profile)["locks"]
    assert (lock["name"], lock["call"]) == ("triangle", "pthread_mutex_lock")
    assert brief(cures(nestprof, profile)) == [("lock", "triangle", 0.9)]


def test_threads_of_the_programs_own(nestprof):
    first = {"main > prepare": 1, "main > split > libc.so.6:pthread_join > [lock]": 3}
    profile = made(nestprof, first, Thread({STARTED: 1}, start=1), Thread({STARTED: 3}, start=1))
    assert brief(cures(nestprof, profile)) == [
        ("thread-imbalance", "split", 1),
        ("serial-section", "prepare", 0.5),
    ]


ROW, QUEUED = f"{REGION} > row", f"{REGION} > row > [core]"
SOUND = {
    "even": [{ROW: 2, BARRIER: 0.04}, {ROW: 2.04}],
    "too brief to tell": [{ROW: 0.2, BARRIER: 0.08}, {ROW: 0.28}],
    "one thread": [{ROW: 1, "main > update": 1}],
    "static, with a thread short of a core": [{ROW: 1, BARRIER: 2}, {ROW: 1, QUEUED: 2}],
    "dynamic, with a thread short of a core": [{ROW: 3}, {ROW: 1, QUEUED: 2}],
    "woken late": [{ROW: 1, BARRIER: 2}, {ROW: 1, f"{IDLE} > [core]": 2}],
    "beside a library's threads": [
        {ROW: 1, "main > solve > libopenblas.so.0:dgemm_kernel": 2},
        {ROW: 1, IDLE: 2},
        Thread({f"{START} > libopenblas.so.0:dgemm_kernel": 2}, start=1),
    ],
    "consumers of a busy producer": [
        {"main > produce": 2},
        {STARTED: 1.7, f"{STARTED} > libc.so.6:pthread_cond_wait > [lock]": 0.3},
        {STARTED: 0.2, f"{STARTED} > libc.so.6:pthread_cond_wait > [lock]": 1.8},
    ],
    "a pool on a bare futex": [
        {"main > produce": 2},
        {f"{START} > serve": 0.5, f"{START} > serve > libc.so.6:syscall > [lock]": 1.5},
    ],
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_threads_raise_no_alarm(nestprof, name):
    assert cures(nestprof, made(nestprof, *SOUND[name])) == []


def test_an_old_profile_says_what_it_lacks(nestprof):
    view = nestprof.json("threads", ROOT / "tests/fixtures/v1/flame.nprof")
    assert (view["threads"], view["efficiency"], view["serial"]) == (None, None, None)
    assert view["rows"] == []
    assert "Record the program again" in view["warnings"][-1]
