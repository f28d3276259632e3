"""The `timeline` command: its bins, its charts, and runs that have not ended well."""

import csv
import io
import os
import signal
import struct
import subprocess
import sys
import time
from itertools import pairwise

import pytest

import support
from jobs import Job, wait_until
from python_package import printed_by
from support import execute

ACTS = ("first_act", "second_act")
OLD = support.ROOT / "tests" / "fixtures" / "v1" / "flame.nprof"


@pytest.fixture(scope="module")
def recording(module_nestprof, build_program):
    return module_nestprof.record(build_program("two_acts.c"))


def seconds_by_bin(timeline, name):
    column = timeline["functions"].index(name)
    return [one["functions"][column] for one in timeline["bins"]]


def check_acts(timeline):
    """Returns the last bin of the first act, and the first of the second."""
    bins = timeline["bins"]
    assert bins[0]["start"] >= 0 and all(a["end"] == b["start"] for a, b in pairwise(bins))
    for one in bins:
        assert sum(one["budget"].values()) == pytest.approx(one["end"] - one["start"], abs=1e-5)
    first, second = ([i for i, s in enumerate(seconds_by_bin(timeline, a)) if s] for a in ACTS)
    assert first[-1] < second[0]
    return first[-1], second[0]


def test_the_bins_have_each_act_in_its_time(nestprof, recording):
    timeline = nestprof.json("timeline", recording)
    last, first = check_acts(timeline)
    bins = timeline["bins"]
    for act, seconds in zip(ACTS, recording.stdout.split(), strict=True):
        assert sum(seconds_by_bin(timeline, act)) == pytest.approx(float(seconds), rel=0.3)
    assert bins[first]["end"] - bins[last]["start"] > 0.28
    heap = [one["heap"] or 0 for one in bins]
    assert max(heap[: last + 1]) < 2**20 and max(heap[first:]) == pytest.approx(2**26, rel=0.05)


def test_a_threads_time_is_under_the_call_that_created_it(nestprof, recording):
    whole, under = (nestprof.json("timeline", recording, *o) for o in ((), ("--under", "^main$")))
    assert sum(seconds_by_bin(under, "second_act")) >= sum(seconds_by_bin(whole, "second_act")) > 0


def test_a_workers_time_is_under_its_regions_caller_in_each_act(nestprof, build_program):
    env = {"OMP_WAIT_POLICY": "passive"}
    profile = nestprof.record(build_program("team_acts.c", ["-fopenmp"]), env=env)
    for caller, other in (("assemble", "solve"), ("solve", "assemble")):
        whole, cut = (
            nestprof.rows(profile, "--thread", 1, "--under", f"^{caller}$", *options)
            for options in ((), ("--from", 0))
        )
        assert cut[caller]["total"] == pytest.approx(whole[caller]["total"], rel=0.1)
        assert other not in cut


def test_the_resident_memory_of_a_threaded_process_falls_again(nestprof, build_program):
    command = [support.BINARY, "run", "-q", "-o", "job", build_program("team_acts.c", ["-fopenmp"])]

    def shows(condition):
        time.sleep(0.1)
        bins = nestprof.json("timeline", "job.d")["bins"]
        known = [one["memory"] for one in bins if one["memory"]]
        return known and condition(known[-1])

    with Job([*command, "hold"], nestprof.directory) as job:
        pid = int(job.stdout.readline())
        wait_until(lambda: shows(lambda resident: resident > 2**26))
        os.kill(pid, signal.SIGUSR1)
        wait_until(lambda: shows(lambda resident: resident < 2**25))


def test_csv_and_python_have_the_same_bins(nestprof, recording):
    bins = nestprof.json("timeline", recording)["bins"]
    text = nestprof("timeline", recording, "--format", "csv", check=True).stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(float(r["end"]), float(r["compute"]), r["leading"]) for r in rows] == [
        (one["end"], one["budget"]["compute"], one["leading"] or "") for one in bins
    ]
    source = "print(json.dumps(nestprof.load(sys.argv[1]).timeline()))"
    assert printed_by(sys.executable, source, recording) == bins


@pytest.mark.parametrize(("locale", "columns"), [("C.UTF-8", 80), ("C", 120), ("C", 50)])
def test_the_charts_fit_the_terminal(nestprof, recording, locale, columns):
    env = {"LC_ALL": locale, "COLUMNS": columns}
    text = nestprof("timeline", recording, env=env, check=True).stdout
    assert text.isascii() == (locale == "C")
    assert max(map(len, text.splitlines())) <= columns
    charts = text[text.index("Leading functions") :].splitlines()
    lines = [next(line for line in charts if line.endswith(act)).removesuffix(act) for act in ACTS]
    early, late = (
        [i for i, mark in enumerate(line.rpartition("%")[2]) if mark != " "] for line in lines
    )
    assert early and late and early[-1] <= late[0]


def test_a_running_and_a_killed_job_have_their_bins(nestprof, build_program, tmp_path):
    command = [support.BINARY, "run", "-q", "-o", "job", build_program("two_acts.c"), "wait"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True
    ) as job:
        try:
            assert job.stdout.readline()
            check_acts(nestprof.json("timeline", "job.d"))
        finally:
            os.killpg(job.pid, signal.SIGKILL)
    check_acts(nestprof.json("timeline", "job.d"))


def test_profiles_without_a_time_axis_say_so(nestprof, recording):
    for profiles in ([OLD], [recording, recording]):
        done = nestprof("timeline", *profiles)
        assert (done.returncode, done.stdout) == (2, "")
        assert "has no timeline" in done.stderr
    check_acts(nestprof.json("timeline", "--as-ranks", recording, recording, "--rank", 1))


def test_a_large_file_has_the_bins_of_its_run_directory(nestprof, tmp_path):
    execute([support.BUILD / "bench" / "generate_run", tmp_path / "run", 200, 40])
    nestprof("pack", "run", "-o", "p", check=True)
    for options in ((), ("--rank", 199), ("--rank", 74)):
        packed, unpacked = (nestprof.json("timeline", path, *options) for path in ("p", "run"))
        assert (packed["bins"], packed["changes"]) == (unpacked["bins"], [])
    late = nestprof.rows("p", "--rank", 74)["refine_mesh"]["self"]
    assert sum(seconds_by_bin(packed, "refine_mesh")) == pytest.approx(late, rel=0.05)


def test_a_host_whose_date_is_ahead_is_aligned_at_mpi_init(nestprof, tmp_path):
    execute([support.BUILD / "bench" / "generate_run", tmp_path / "run", 2, 10])

    def course_of_second():
        bins = nestprof.json("timeline", "run", "--rank", 1)["bins"]
        budget = nestprof.json("report", "run", "--rank", 1, "--until", "60s")["budget"]
        return [bins[0]["start"], bins[-1]["end"], *budget.values()]

    together = course_of_second()
    (arena,) = (tmp_path / "run").glob("node0000-1001-*.arena")
    date = int(arena.name.split("-")[2])
    stored, ahead = (struct.pack("<Q", date + lead) for lead in (0, 40 * 10**9))
    assert stored in arena.read_bytes()
    arena.write_bytes(arena.read_bytes().replace(stored, ahead).replace(b"node0000", b"node0001"))
    assert course_of_second() == pytest.approx(together, abs=0.2)
