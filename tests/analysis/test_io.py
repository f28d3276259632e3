"""`io` and its diagnosis, on made profiles whose every figure is known."""

import csv
import io

import pytest

import offered
from made_walls import Thread, made_wall

COMPUTE = "main > compute"
WRITE = "main > write_log > libc.so.6:__GI___libc_write"
BARRIER = "@MPI_Barrier > main > libmpi.so:MPI_Barrier"


@pytest.fixture
def made(tmp_path):
    """made(seconds by path, or a Thread...)"""

    def make(*threads, **options):
        threads = [each if isinstance(each, Thread) else Thread(each) for each in threads]
        return made_wall(tmp_path / "made.nprof", *threads, **options)

    return make


def rows(nestprof, profile, *options):
    found = nestprof.json("io", profile, *options)["rows"]
    return {(row["path"], row["name"]): row for row in found}


def diagnoses(nestprof, profile):
    return [each for each in nestprof.json("report", profile)["diagnoses"] if each["kind"] == "io"]


MIXED = {
    COMPUTE: 2,
    f"{WRITE} > [file] > /d/log=64": 3,
    f"{WRITE} > [file system] > /d/log=64": 0.5,
    f"{WRITE} > [file system] > /d/log=4096": 0.25,
    f"{WRITE} > [pipe] > /dev/pts/0=80": 0.5,
    f"{WRITE} > [core]": 0.5,
    "main > load > libhdf5.so:H5Dread > libc.so.6:pread64 > [file] > /d/mesh.h5=1048576": 1,
}


def test_blocked_and_system_time_add_up_by_file_and_function(nestprof, made):
    document = nestprof.json("io", made(MIXED))
    fields = ("path", "name", "seconds", "request_size", "calls", "bytes", "operation", "call")
    assert [tuple(row[field] for field in fields) for row in document["rows"]] == [
        ("/d/log", "write_log", 3.75, 64, None, None, "write", "write"),
        ("/d/mesh.h5", "load", 1, 1 << 20, None, None, "read", "H5Dread"),
    ]
    assert document["seconds"] == 4.75


def test_the_usual_options_apply(nestprof, made):
    profile = made(MIXED, Thread({COMPUTE: 7.75}, rank=1))
    log = ("/d/log", "write_log")
    assert rows(nestprof, profile)[log]["seconds"] == 3.75 / 2
    assert rows(nestprof, profile, "--stat", "max")[log]["seconds"] == 3.75
    assert rows(nestprof, profile, "--rank", 1) == {}
    assert list(rows(nestprof, profile, "-n", 1)) == [log]
    assert list(rows(nestprof, profile, "--under", "load")) == [("/d/mesh.h5", "load")]
    table = csv.DictReader(io.StringIO(nestprof("io", profile, "--format", "csv").stdout))
    assert [row["request_size"] for row in table] == ["64", "1048576"]
    assert "no rank 5" in nestprof("io", profile, "--rank", 5).stderr


def test_the_process_counts_are_only_of_the_whole_run(nestprof, made):
    counters = {"read-calls": 1, "read-bytes": 2, "write-calls": 3, "write-bytes": 4}
    profile = made(MIXED, counters=counters)
    assert list(nestprof.json("io", profile)["process"].values()) == [1, 2, 3, 4]
    assert set(nestprof.json("io", profile, "--under", "load")["process"].values()) == {None}


def test_many_numbered_files_stand_as_one(nestprof, made):
    paths = [f"/run7/step{number}.h5" for number in range(2000)] + ["/a1", "/a2"]
    profile = made({f"{WRITE} > [file] > {path}": 0.001 for path in paths})
    found = rows(nestprof, profile)
    assert [path for path, _ in found] == ["/run7/step*.h5", "/a1", "/a2"]
    assert found["/run7/step*.h5", "write_log"]["files"] == 2000
    assert found["/run7/step*.h5", "write_log"]["seconds"] == pytest.approx(2)
    assert len(rows(nestprof, profile, "--full-names")) == 2002
    assert "20 of 2,002 rows" in nestprof("io", profile, "--full-names").stdout


@pytest.mark.parametrize("view", ["io", "report"])
def test_odd_bytes_in_a_path_stay_text(nestprof, made, view):
    profile = made({f"{WRITE} > [file] > /a\x1b[31m\n\udcff%s=8": 1})
    assert r"a\x1b[31m\x0a\xff%s" in nestprof(view, profile).stdout
    assert list(rows(nestprof, profile)) == [("/a\x1b[31m\n\ufffd%s", "write_log")]


def test_an_old_profile_says_what_it_lacks(nestprof):
    document = nestprof.json("io", offered.FIXTURES / "serial.nprof")
    assert (document["rows"], document["seconds"]) == ([], None)
    assert "does not tell" in document["warnings"][0]


@pytest.mark.parametrize(
    ("call", "text", "advice"),
    [
        ("write > [file] > /d/f=64", "64-byte synchronous writes to f", "Buffer them"),
        ("write > [file system] > /d/f=64", "64-byte writes to f", "do not flush"),
        ("write > [file] > /d/f=1048576", "1.00 MiB writes to f", "Write less"),
        ("fdatasync > [file] > /d/f", "waits in fdatasync for f", "sync once"),
        ("read > [file system] > /d/f=8", "8-byte reads from f", "large blocks"),
        ("__open64_nocancel > [file system] > /d/f", "opening", "fewer files"),
    ],
)
def test_the_advice_follows_from_the_calls(nestprof, made, call, text, advice):
    (found,) = diagnoses(nestprof, made({COMPUTE: 1, f"main > keep > libc.so.6:{call}": 3}))
    assert (found["name"], found["file"], found["rank"]) == ("keep", "solver.c", None)
    assert found["seconds"] == pytest.approx(3)
    assert text in found["text"] and advice in found["advice"]


@pytest.mark.parametrize(("size", "alarms"), [(64, 1), (4096, 0), (1 << 20, 0)])
def test_writing_a_result_well_raises_no_alarm(nestprof, made, size, alarms):
    profile = made({COMPUTE: 8, f"{WRITE} > [file system] > /result={size}": 2})
    assert len(diagnoses(nestprof, profile)) == alarms


def test_a_cure_of_small_writes_leaves_the_large_ones(nestprof, made):
    seconds = {f"{WRITE} > [file] > /probe=8": 3, f"{WRITE} > [file] > /field=1048576": 1}
    (found,) = diagnoses(nestprof, made(seconds))
    assert found["seconds"] == pytest.approx(3)


CHECKPOINT = {COMPUTE: 1, "main > checkpoint > libc.so.6:fsync > [file] > /ckpt": 2}


def test_one_rank_writes_while_the_others_wait(nestprof, made):
    profile = made(CHECKPOINT, Thread({COMPUTE: 1, BARRIER: 2}, rank=1))
    first, *others = nestprof.json("report", profile)["diagnoses"]
    assert (first["kind"], first["name"], first["rank"]) == ("io", "checkpoint", 0)
    assert first["seconds"] == pytest.approx(2)
    assert {each["kind"] for each in others} <= {"hot-spot"}


@pytest.mark.parametrize("rank", [0, 1])
def test_what_is_hidden_behind_work_cannot_be_recovered(nestprof, made, rank):
    assert diagnoses(nestprof, made(CHECKPOINT, Thread({COMPUTE: 3}, rank=rank))) == []


def test_time_spread_over_many_functions_is_one_finding(nestprof, made):
    seconds = {f"main > f{n} > libc.so.6:stat > [file]": 1 + n / 100 for n in range(10)}
    (found,) = diagnoses(nestprof, made({COMPUTE: 5, **seconds}))
    assert (found["name"], found["seconds"]) == ("f9", pytest.approx(sum(seconds.values())))


def test_samples_without_a_descriptor_go_to_the_one_file_of_their_call(nestprof, made):
    to_pipe, to_many = "main > talk > libc.so.6:write", "main > spread > libc.so.6:write"
    seconds = {WRITE: 1, f"{WRITE} > [file system] > /log=8": 2, to_pipe: 1, to_many: 1}
    seconds |= {f"{to_pipe} > [pipe]": 1, f"{to_many} > [file] > /a": 1}
    found = rows(nestprof, made({**seconds, f"{to_many} > [file] > /b": 1}))
    assert {key: row["seconds"] for key, row in found.items()} == {
        ("/log", "write_log"): 3,
        **{(path, "spread"): 1 for path in ("/a", "/b", None)},
    }
