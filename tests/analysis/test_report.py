"""What the report shows first, and which frames fold into their callers."""

import re

import pytest

from support import ROOT

FLAME = ROOT / "tests" / "fixtures" / "v1" / "flame.nprof"

APP, MPI, PAL = "/home/u/app", "/usr/lib/libmpi.so.40", "/usr/lib/libopen-pal.so.40"
LIBC, LIBM, GOMP = "/usr/lib/libc.so.6", "/usr/lib/libm.so.6", "/usr/lib/libgomp.so.1"
FFTW, FORTRAN = "/usr/lib/libfftw3.so.3", "/usr/lib/libmpi_mpifh.so.40"

REDUCE = [("MPI_Allreduce", MPI), ("ompi_coll_allreduce", MPI)]
REGION = [("GOMP_parallel", GOMP), ("sweep._omp_fn.0", APP)]
# Milliseconds, and the path below main.
STACKS = [
    (30, [*REDUCE, ("opal_progress", PAL), ("sched_yield", LIBC)]),
    (2, [*REDUCE, ("memcpy", LIBC)]),
    (4, [*REDUCE, ("ompi_op_reduce", MPI), ("add_pairs", APP)]),
    (3, [("mpi_barrier_", FORTRAN), ("MPI_Barrier", MPI), ("opal_progress", PAL)]),
    (20, [*REGION, ("GOMP_barrier", GOMP), ("gomp_team_barrier_wait_end", GOMP)]),
    (5, REGION),
    (1, [("GOMP_parallel", GOMP), ("memset", LIBC)]),
    (1, [("memcpy", LIBC)]),
    (12, [("react", APP), ("exp", LIBM), ("__ieee754_exp_fma", LIBM)]),
    (6, [("react", APP), ("exp", LIBM)]),
    (7, [("transform", APP), (0x1100, FFTW), (0x2200, FFTW)]),
    (9, [("transform", APP), (0x3300, FFTW)]),
]


@pytest.fixture
def profile(tmp_path):
    """As `perf script` prints it."""
    lines = []
    for count, path in STACKS:
        frames = [
            f"\t{name:x} [unknown] ({module})"
            if isinstance(name, int)
            else f"\t1000 {name}+0x10 ({module})"
            for name, module in reversed([("main", APP), *path])
        ]
        lines += ["app 7 1.000000: 1000000 cpu-clock:", *frames, ""] * count
    (tmp_path / "perf.txt").write_text("\n".join(lines) + "\n")
    return tmp_path / "perf.txt"


def milliseconds(nestprof, view, *options):
    rows = nestprof.json(view, *options)["rows"]
    return {row["name"]: round(1000 * row["self"]) for row in rows}


@pytest.mark.parametrize("view", ["top", "tree"])
def test_internals_fold_into_the_call_but_callbacks_stay(nestprof, profile, view):
    own = milliseconds(nestprof, view, profile, "--fold-internals")
    assert (own["MPI_Allreduce"], own["MPI_Barrier"], own["GOMP_barrier"]) == (32, 3, 20)
    assert (own["add_pairs"], own["sweep._omp_fn.0"], own["memset"], own["memcpy"]) == (4, 5, 1, 1)
    assert not [name for name in own if re.match("ompi_|opal_|gomp_|sched_", name)]


@pytest.mark.parametrize("view", ["top", "tree"])
@pytest.mark.parametrize(
    "options",
    [
        ["--internals"],
        ["--match", "sched_yield"],
        ["--match", "react|^sched_yield$"],
        ["--under", "opal_progress"],
        ["--where", "name = sched_yield"],
        ["--where", "module ~ libc"],
    ],
)
def test_an_internal_is_there_for_who_asks(nestprof, profile, view, options):
    assert milliseconds(nestprof, view, profile, "--fold-internals", *options)["sched_yield"] == 30


@pytest.mark.parametrize("view", ["top", "tree"])
def test_only_our_own_recordings_fold_unasked(nestprof, profile, view):
    own = milliseconds(nestprof, view, profile)
    assert (own["sched_yield"], own["MPI_Allreduce"]) == (30, 0)
    folded = milliseconds(nestprof, view, FLAME)
    assert set(folded) < set(milliseconds(nestprof, view, FLAME, "--internals"))


def test_a_match_that_finds_a_call_changes_no_number(nestprof, profile):
    found = milliseconds(nestprof, "top", profile, "--fold-internals", "--match", "[aA]llreduce")
    assert found == {"MPI_Allreduce": 32}


def table(text, heading):
    lines = text[text.index(heading) :].split("\n\n")[0].splitlines()[1:]
    return [re.split(r"\s\s+", line.strip())[2] for line in lines]


def test_hot_spots_are_work_under_names_that_a_user_knows(nestprof, profile):
    text = nestprof("report", profile, check=True).stdout
    assert table(text, "Hot spots")[:4] == [
        "exp",
        "[libfftw3.so.3] below transform",
        "sweep._omp_fn.0",
        "add_pairs",
    ]
    assert table(text, "MPI and waiting") == ["MPI_Allreduce", "GOMP_barrier", "MPI_Barrier"]
    own = milliseconds(nestprof, "report", profile)
    assert (own["exp"], own["[libfftw3.so.3] below transform"], sum(own.values())) == (18, 16, 100)


def test_a_hot_spot_in_a_library_is_placed_in_its_caller(nestprof, profile):
    report = nestprof.json("report", profile)
    (found,) = report["diagnoses"]
    assert (found["kind"], found["name"], found["seconds"]) == ("hot-spot", "react", None)
    assert found["text"] == "exp takes 18.0% of the CPU time, below react."
    assert report["budget"] is None


def test_a_hot_spot_has_its_costliest_line(nestprof):
    found = nestprof.json("report", FLAME, "--rank", 1)["diagnoses"][-1]
    assert (found["name"], found["file"], found["line"]) == ("react", "/tmp/flame/flame.c", 76)


def test_diagnoses_are_numbered_by_falling_seconds(nestprof):
    found = nestprof.json("report", FLAME)["diagnoses"]
    seconds = [each["seconds"] for each in found if each["kind"] != "hot-spot"]
    assert seconds and seconds == sorted(seconds, reverse=True)
    text = nestprof("report", FLAME, check=True).stdout
    shown = re.findall(r"^(\d)\. Could save ([\d.]+) s: ", text, re.MULTILINE)
    assert shown == [(str(i + 1), f"{value:.2f}") for i, value in enumerate(seconds[:3])]
    assert text.index("1. Could save") < text.index("Hot spots") < text.index("overhead")


@pytest.mark.parametrize("width", [40, 100])
def test_a_run_ends_with_a_budget_that_fits_the_terminal(nestprof, width):
    done = nestprof("run", "-o", "p", "sleep", "0.3", env={"COLUMNS": width}, check=True)
    report = nestprof.json("report", "p")
    assert sum(report["budget"].values()) == pytest.approx(report["wall"], rel=0.01)
    assert report["working_threads"] == 1
    head = done.stderr[done.stderr.index("sleep 0.3") :].split("\n\n")[0].splitlines()
    shares = re.findall(r"(?:^|\| )[a-zA-Z/ ]+ (\d+)%", "\n".join(head), re.MULTILINE)
    assert sum(map(int, shares)) == pytest.approx(100, abs=4)
    assert max(map(len, head)) <= width
