"""Runs of many ranks: packing in teams, summaries, and cells that are loaded on demand."""

import contextlib
import json
import os
import pty
import shlex
import signal
import struct
import subprocess
import time
from pathlib import Path
from statistics import fmean

import pytest

import support
from support import execute

RANKS, LATE = 300, 111
USUAL_VIEWS = ["report", "top", "timers", "ranks"]
# MPI keeps memory to the end, which is no leak of ours.
WITH_MPI = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}


def generate(directory, ranks, paths):
    """Returns each rank's samples, and its seconds of CPU, in refine_mesh and in MPI."""
    lines = execute([support.BUILD / "bench" / "generate_run", directory, ranks, paths]).stdout
    table = [list(map(int, line.split())) for line in lines.splitlines()]
    _, samples, *times = zip(*table, strict=True)
    return [samples, *([1e-9 * ns for ns in column] for column in times)]


def pack_alone(nestprof, directory, output):
    core = min(os.sched_getaffinity(0))
    pinned = {"preexec_fn": lambda: os.sched_setaffinity(0, {core})}
    nestprof("pack", directory, "-o", output, check=True, **pinned)
    return output.read_bytes()


class Job:
    def __init__(self, nestprof):
        self.file = nestprof.directory / "job.nprof"
        self.directory = nestprof.directory / "run"
        self.samples, self.cpu, self.refining, self.mpi = generate(self.directory, RANKS, 200)
        self.bytes = pack_alone(nestprof, self.directory, self.file)


@pytest.fixture(scope="module")
def job(module_nestprof):
    return Job(module_nestprof)


@pytest.fixture
def mpirun(require):
    require(str(support.BUILD / "lib" / "nestprof" / "mpi-team.so"))
    return [require("mpirun"), "--oversubscribe", "-n"]


def test_the_figures_are_those_of_the_ranks(nestprof, job):
    for profile in (job.file, job.directory):
        top = nestprof.json("top", profile, "-n", 0)
        assert (top["samples"], top["total"]) == pytest.approx((sum(job.samples), fmean(job.cpu)))
        row = next(row for row in top["rows"] if row["name"] == "refine_mesh")
        expected = fmean(job.refining), min(job.refining), max(job.refining), LATE
        assert (row["self"], row["min"], row["max"], row["max_rank"]) == pytest.approx(expected)
        ranks = nestprof.json("ranks", profile)
        assert [rank["mpi"] for rank in ranks["ranks"]] == pytest.approx(job.mpi)
        assert (ranks["late_rank"], ranks["causes"][0]["name"]) == (LATE, "refine_mesh")
        assert nestprof.json("top", profile, "--rank", 299)["total"] == pytest.approx(job.cpu[299])


def test_the_heap_is_that_of_the_ranks(nestprof, job):
    for profile in (job.file, job.directory):
        memory = nestprof.json("memory", profile, "--match", "^refine_mesh$")
        assert (memory["rank"], memory["rows"][0]["growth"]) == (LATE, 8 * 2**20)
        ranks = nestprof.json("ranks", profile, "--metric", "heap-peak")["ranks"]
        assert ranks[LATE]["useful"] + ranks[LATE]["mpi"] == memory["peak"]
    timers = nestprof("timers", job.file, "--metric", "heap-peak", check=True).stdout
    assert "\n  memory " in timers and "\n  time " not in timers


# A file that comes through a pipe is loaded whole, without its summaries.
@pytest.mark.parametrize(
    "view",
    [
        *USUAL_VIEWS,
        "info",
        "memory",
        "top --metric heap-peak",
        "tree --inverted",
        "top --stat max",
        "top --by thread",
        "top --under mesh --no-inline",
        "top --exclude poll_network --rank 1-200",
        "top --metric bytes --thread 0",
        "timers --threshold 2 --functions",
        "ranks --metric cpu",
    ],
)
def test_summaries_change_no_answer(nestprof, job, view):
    command, *options = *view.split(), "--format", "json"
    piped = nestprof(command, "-", *options, input=job.bytes, text=False, check=True).stdout
    summarised = nestprof(command, job.file, *options, check=True).stdout
    assert summarised.replace(str(job.file), "-") == piped.decode()


def damaged_copy(job, path, is_chosen):
    """Changes a byte in each section for whose type and first rank `is_chosen` holds."""
    data = bytearray(job.bytes)
    (count,) = struct.unpack_from("<I", data, len(data) - 16)
    offset = 16
    for kind, *_, first, _, _, stored, _ in struct.iter_unpack(
        "<4s7I", job.bytes[-16 - 32 * count : -16]
    ):
        data[offset + stored // 2] ^= is_chosen(kind, first)
        offset += stored
    path.write_bytes(data)
    return path


def test_the_usual_views_need_only_the_first_and_the_late_ranks(nestprof, job, tmp_path):
    needed = (0, LATE - LATE % 16)
    path = damaged_copy(job, tmp_path / "p", lambda kind, at: kind == b"SERS" and at not in needed)
    for view in USUAL_VIEWS:
        expected = nestprof(view, job.file, check=True).stdout.replace(str(job.file), str(path))
        assert nestprof(view, path, check=True).stdout == expected
    for view in ("info", "top --rank 200", "html -o page.html"):
        done = nestprof(*view.split(), path)
        assert (done.returncode, done.stdout) == (2, "")
        assert f"{path}: section SERS at byte" in done.stderr and "damaged" in done.stderr
    assert os.listdir(tmp_path) == ["p"]


def test_a_damaged_summary_is_worked_out_again(nestprof, job, tmp_path):
    path = damaged_copy(job, tmp_path / "p", lambda kind, _: kind == b"SUMM")
    assert nestprof.json("top", path) == nestprof.json("top", job.file)
    assert "damaged" in nestprof("info", path).stderr


def test_converting_and_adding_keep_every_rank(nestprof, job, tmp_path):
    nestprof("convert", job.file, "--to", "nprof", "-o", "copy", check=True)
    assert (tmp_path / "copy").read_bytes() == job.bytes
    assert nestprof.json("top", job.file, "copy")["samples"] == 2 * sum(job.samples)


def test_cores_give_the_same_file(nestprof, job, tmp_path):
    nestprof("pack", job.directory, "-o", "p", check=True)
    assert (tmp_path / "p").read_bytes() == job.bytes


@pytest.mark.parametrize("processes", [1, 2, 5])
def test_mpi_gives_the_same_file(job, tmp_path, mpirun, processes):
    pack = [support.BINARY, "pack", job.directory, "-o", tmp_path / "p"]
    done = execute([*mpirun, processes, *pack], env=WITH_MPI)
    assert done.stderr == f"nestprof: wrote {tmp_path / 'p'}\n"
    assert (tmp_path / "p").read_bytes() == job.bytes


def test_mpi_packs_across_two_hosts(job, tmp_path, mpirun, hosts):
    options = ["--allow-run-as-root", "--mca", "plm_rsh_agent", hosts.remote_shell]
    options += ["-host", ",".join(hosts.names), "-x", f"ASAN_OPTIONS={WITH_MPI['ASAN_OPTIONS']}"]
    words = [*mpirun, 2, *options, support.BINARY, "pack", job.directory, "-o", tmp_path / "p"]
    done = execute([hosts.remote_shell, hosts.names[0], shlex.join(map(str, words))])
    assert "does all the work" not in done.stderr
    assert (tmp_path / "p").read_bytes() == job.bytes


@pytest.fixture
def program(build_program):
    folder = support.RUNTIME.parent
    return build_program("uneven_rank.c", (f"-L{folder}", f"-Wl,-rpath,{folder}", "-lnestprof"))


def test_unlike_ranks_give_the_same_file(nestprof, program, tmp_path, mpirun):
    script = f"for i in $(seq 0 199); do PMI_RANK=$i PMI_SIZE=200 {program} $i; done"
    script += "; cp -r job.d kept"
    report = nestprof("run", "-o", "job", "sh", "-c", script, check=True).stderr
    assert "200 ranks" in report
    alone = pack_alone(nestprof, "kept", tmp_path / "alone")
    execute([*mpirun, 3, support.BINARY, "pack", "kept", "-o", "p"], cwd=tmp_path, env=WITH_MPI)
    assert (tmp_path / "p").read_bytes() == alone
    for profile in ("job", "p"):
        sums = {
            metric: nestprof.json("top", profile, "--metric", metric, "--stat", "sum")["total"]
            for metric in ("bytes", "user.time", "flops", "phase 0")
        }
        assert sums == pytest.approx(
            {"bytes": 9900, "user.time": 10000, "flops": 1485, "phase 0": 8}
        )
        info = nestprof.json("info", profile)
        assert sum("never begun" in warning for warning in info["warnings"]) == 20


def test_samples_of_the_last_rank_alone_give_the_same_file(nestprof, program, tmp_path, mpirun):
    script = f"export PMI_SIZE=200; for i in $(seq 0 198); do PMI_RANK=$i {program} $i; done"
    script += "; PMI_RANK=199 env -u NESTPROF_PAUSED awk 'BEGIN { while (i++ < 3000000); }'"
    script += "; cp -r job.d kept"
    nestprof("run", "-q", "--paused", "-o", "job", "sh", "-c", script, check=True)
    execute([*mpirun, 3, support.BINARY, "pack", "kept", "-o", "p"], cwd=tmp_path, env=WITH_MPI)
    assert (tmp_path / "p").read_bytes() == pack_alone(nestprof, "kept", tmp_path / "alone")
    top = nestprof.json("top", "p")
    assert top["samples"] == nestprof.json("top", "p", "--rank", 199)["samples"] > 0


# With 5 each, only the whole run has too many. With 30, so has each process's share.
@pytest.mark.parametrize("own", [5, 30])
def test_too_many_counters_give_the_same_file(nestprof, program, tmp_path, mpirun, own):
    script = f"for i in $(seq 0 63); do PMI_RANK=$i PMI_SIZE=64 {program} $i {own}; done"
    nestprof("run", "-q", "-o", "job", "sh", "-c", script + "; cp -r job.d kept", check=True)
    execute([*mpirun, 5, support.BINARY, "pack", "kept", "-o", "p"], cwd=tmp_path, env=WITH_MPI)
    for metric, total in (("every twentieth", 4), ("own 0 0", 1)):
        assert nestprof.json("top", "p", "--metric", metric, "--stat", "sum")["total"] == total
    assert "Counters past the first 256 are left out." in nestprof.json("info", "p")["warnings"]
    assert (tmp_path / "p").read_bytes() == pack_alone(nestprof, "kept", tmp_path / "alone")


@pytest.mark.parametrize(
    "script", ["exec {} pack {}/run -o {}/p", "cd {1} && exec {0} pack run -o p"]
)
def test_each_process_may_pack_a_run_of_its_own(nestprof, tmp_path, mpirun, script):
    samples = {}
    for folder, ranks in (("0", 2), ("1", 3)):
        (tmp_path / folder).mkdir()
        samples[folder] = sum(generate(tmp_path / folder / "run", ranks, 40)[0])
    script = script.format(support.BINARY, *["$OMPI_COMM_WORLD_RANK"] * 2)
    execute([*mpirun, 2, "sh", "-c", script], cwd=tmp_path, env=WITH_MPI)
    assert {folder: nestprof.json("top", f"{folder}/p")["samples"] for folder in "01"} == samples


def test_an_unwritable_output_ends_the_team(job, tmp_path, mpirun):
    command = [*mpirun, 3, support.BINARY, "pack", job.directory, "-o", tmp_path / "absent" / "p"]
    done = execute(command, check=False, env=WITH_MPI)
    assert (done.returncode, done.stderr.count("No such file")) == (2, 1)


def test_a_graph_of_many_ranks_keeps_its_unknown_totals(nestprof, tmp_path):
    # Half the cost of the cycle of a and b is in stacks that start within it.
    calls = "fn={}\n1 {}\ncfn={}\ncalls=1 1\n1 {}\n".format
    graph = calls("main", 1, "a", 50) + calls("a", 50, "b", 50) + calls("b", 50, "a", 20)
    (tmp_path / "rank").write_text("events: Ir\n" + graph)
    ranks = ["--as-ranks", *["rank"] * 200]
    nestprof("convert", *ranks, "--to", "nprof", "-o", "p", check=True)
    assert nestprof.json("top", "p")["rows"] == nestprof.json("top", *ranks)["rows"]
    assert nestprof.rows("p")["a"]["total"] is None


def test_a_program_that_only_sleeps_is_not_called_short(nestprof):
    # So low a rate makes a sample in its start-up unlikely.
    info = nestprof.json("info", nestprof.record("sleep", 0.5, options=["--rate", 10]))
    text = " ".join(info["warnings"])
    assert info["samples"] or ("almost no CPU time" in text and "where it waits" in text)
    assert "too short" not in text


def test_collective_calls_do_not_depend_on_the_paths(nestprof, tmp_path, mpirun):
    counts = []
    # Both are large enough to have every kind of path, and so to be asked the same questions.
    for paths in (400, 1600):
        generate(tmp_path / str(paths), 200, paths)
        pack = [support.BINARY, "pack", str(paths), "-o", "p"]
        recording = nestprof.record(*mpirun, 2, *pack, options=["--no-sample"], env=WITH_MPI)
        rows = nestprof.rows(recording, "--metric", "time")
        assert set(rows) >= {"MPI_Send", "MPI_Recv", "MPI_Bcast"}
        counts.append({name: rows[name]["calls"] for name in set(rows) - {"MPI_Send", "MPI_Recv"}})
    assert counts[0] == counts[1]


def test_mpi_reports_bad_input_once(tmp_path, mpirun):
    command = [*mpirun, 2, support.BINARY, "pack", "absent.d"]
    done = execute(command, cwd=tmp_path, check=False, env=WITH_MPI)
    assert done.returncode == 2
    assert done.stderr.count("absent.d: No such file") == 1


def test_another_launcher_leaves_the_work_to_one_process(job, tmp_path, mpirun, require):
    pack = [support.BINARY, "pack", job.directory, "-o", tmp_path / "p"]
    done = execute([require("mpirun.mpich"), "-n", 2, *pack], env=WITH_MPI)
    assert done.stderr.count("first process does all the work") == done.stderr.count("wrote") == 1
    assert (tmp_path / "p").read_bytes() == job.bytes


def test_one_rank_of_a_script_may_pack_by_itself(job, tmp_path, mpirun):
    pack = shlex.join(map(str, [support.BINARY, "pack", job.directory, "-o", tmp_path / "p"]))
    execute([*mpirun, 2, "sh", "-c", f'[ "$OMPI_COMM_WORLD_RANK" = 0 ] || {pack}; true'])
    assert (tmp_path / "p").read_bytes() == job.bytes


def test_a_member_that_dies_fails_the_packing(job, tmp_path):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("a team needs two cores")
    os.mkfifo(tmp_path / "p")  # holds the team up until it has a reader
    command = [support.BINARY, "pack", job.directory, "-o", tmp_path / "p"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as leader:
        children = Path(f"/proc/{leader.pid}/task/{leader.pid}/children")
        while not (members := children.read_text().split()):
            assert leader.poll() is None
        os.kill(int(members[0]), signal.SIGKILL)
        reader = os.open(tmp_path / "p", os.O_RDONLY | os.O_NONBLOCK)
        written = b""
        while leader.poll() is None:
            time.sleep(0.01)
            with contextlib.suppress(BlockingIOError):
                written += os.read(reader, 1 << 16)
        os.close(reader)
        assert "has died" in leader.stderr.read()
    assert leader.returncode == 2
    assert b"NPROFEND" not in written


def test_long_work_shows_a_bar_on_a_terminal(job, tmp_path):
    reader, terminal = pty.openpty()
    os.set_blocking(reader, False)
    command = ["nice", support.BINARY, "pack", job.directory, "-o", tmp_path / "p"]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        # Pauses make the work long on any machine.
        while b"%" not in shown and process.poll() is None:
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.1)
            process.send_signal(signal.SIGCONT)
            time.sleep(0.002)
            with contextlib.suppress(BlockingIOError):
                shown += os.read(reader, 1 << 16)
    os.close(terminal)
    with contextlib.suppress(OSError):
        while more := os.read(reader, 1 << 16):
            shown += more
    assert b"] " in shown
    assert shown.rsplit(b"\033[K", 1)[1].startswith(b"nestprof: wrote")


@pytest.mark.parametrize("folder", [".", "/proc"])
def test_cells_beyond_memory_go_through_a_temporary_file(nestprof, tmp_path, folder):
    samples, cpu, *_ = generate(tmp_path / "run", 40, 15000)
    nestprof("pack", "run", "-o", "p", check=True, env={"TMPDIR": folder})
    top = json.loads(nestprof("top", "p", "--stat", "max", "--format", "json").stdout)
    assert (top["samples"], top["total"]) == pytest.approx((sum(samples), max(cpu)))
    assert sorted(os.listdir(tmp_path)) == ["p", "run"]


def test_a_stored_file_with_summaries_opens_whole(nestprof):
    stored = support.ROOT / "tests" / "fixtures" / "v1" / "summarised.nprof"
    assert nestprof.json("info", stored)["samples"] == 39300000
    row = nestprof.rows(stored)["refine_mesh"]
    assert (row["max"], row["max_rank"]) == pytest.approx((155.999999523, 74))
    assert nestprof.json("top", stored, "--rank", 199)["total"] == pytest.approx(786.000168746)
