"""The reader of run directories, on arenas whose every figure is known."""

import random
import struct

import pytest

HEADER = struct.Struct("<8sIIQ64s72s4i4IiI32x8Q4Q32x5QIi16x")
CPU, PERF, WALL = 1, 2, 3
RUNNING, EXITED, EXECED, SIGNALED = range(4)
WHOLE, BROKEN, TRUNCATED = range(3)
MS = 10**6


class Arena:
    """Writes the records of src/layout/arena.h. Frames are in a file that does not exist."""

    def __init__(self, pid=100, start=0, ending=EXITED, code=0, clock=CPU, rate=250, run=b"one"):
        self.identity = (run, b"elsewhere", pid, 1, -1, -1, 0, clock, rate, ending, code, 0)
        self.times = (10**18 + start * MS, 1, 1, 1 + 2000 * MS)
        self.cpu = 1000 * MS
        self.threads_missed = 0
        self.job = (0,) * 7
        self.name = f"{pid}-{start}.arena"
        self.body = b""
        text = b"/no/solver\0./solver\0a b\0"
        self.add(1, "<I", len(text), tail=text)
        for number, path in ((1, b"/no/solver\0"), (2, b"/no/libnestprof.so\0")):
            self.add(2, "<HH64s5Q", number, 0, b"", 0, 0, 0, 0, 0, tail=path)
        self.main = self.thread(pid, 0)

    def add(self, kind, layout, *fields, tail=b""):
        reference = HEADER.size + len(self.body)
        content = struct.pack(layout, *fields) + tail
        content += bytes(-(4 + len(content)) % 8)
        self.body += struct.pack("<HH", kind, (4 + len(content)) // 8) + content
        return reference

    def thread(self, tid, order, unplaced=(0, 0, 0, 0)):
        return self.add(3, "<iII16s4Q", tid, order, 1, b"worker", *unplaced)

    def sample(self, frames, milliseconds, walk=WHOLE, thread=None):
        node = 0
        for module, address in frames:
            node = self.add(4, "<IQ", node, module << 48 | address)
        figures = (milliseconds // 4, milliseconds * MS)
        self.add(5, "<5I2Q", node, thread or self.main, 0, walk, 0, *figures)
        return self

    def in_job(self, rank, size, host="elsewhere", key=1, phases=(100, 1700, 0), cores=64):
        """`phases` are MPI_Init's return, MPI_Finalize's entry and the pauses, in milliseconds."""
        run, _, pid, parent, _, _, *rest = self.identity
        self.identity = (run, host.encode(), pid, parent, rank, size, *rest)
        self.job = (key, *(phase * MS for phase in phases), 0, cores, 0)
        self.name = f"{host}-{self.name}"
        return self

    def save(self, directory):
        sizes = (HEADER.size, HEADER.size + len(self.body))
        usage = (self.cpu, 2**20, 1, self.threads_missed, 0, 0, 0, 0, *self.job)
        header = HEADER.pack(b"NPPARENA", 1, *sizes, *self.identity, *self.times, *usage)
        (directory / self.name).write_bytes(header + self.body)
        return directory / self.name


@pytest.fixture
def run(tmp_path):
    (tmp_path / "p.d").mkdir()
    return tmp_path / "p.d"


def test_every_loss_has_a_frame_and_a_warning(nestprof, run):
    arena = Arena(clock=PERF, rate=4000).sample([(1, 16)], 400)
    arena.sample([(1, 16)], 200, BROKEN).sample([(1, 16)], 100, TRUNCATED)
    arena.thread(101, 1, (80 * MS, 120 * MS, 100 * MS, 25))
    arena.save(run)
    tree = nestprof.json("tree", run)
    losses = {row["name"]: row["total"] for row in tree["rows"] if row["name"][0] == "["}
    expected = {"broken stack": 0.2, "truncated": 0.1, "unsampled": 0.08, "kernel": 0.12}
    assert losses == pytest.approx({f"[{k}]": v for k, v in (expected | {"overflow": 0.1}).items()})
    assert tree["total"] == pytest.approx(1)
    text = nestprof.warnings(run)
    assert all(name in text for name in losses)
    assert "250 Hz of the 4000 Hz" in text
    assert "user time only" in text


def test_runtime_frames_are_left_out_of_paths(nestprof, run):
    Arena().sample([(1, 16), (2, 16), (1, 32)], 400).save(run)
    rows = nestprof.json("tree", run)["rows"]
    assert [row["depth"] for row in rows] == [0, 1]
    assert not any("nestprof" in row["name"] for row in rows)


def test_threads_are_numbered_in_order_and_survive_exec(nestprof, run):
    Arena(ending=EXECED).sample([(1, 16)], 100).save(run)
    second = Arena(start=10).sample([(1, 16)], 20)
    second.sample([(1, 16)], 300, thread=second.thread(105, 2))
    second.sample([(1, 16)], 200, thread=second.thread(109, 1))
    second.save(run)
    Arena(pid=50, start=500).sample([(1, 16)], 400).save(run)
    totals = [nestprof.json("top", run, "--thread", number)["total"] for number in range(4)]
    assert totals == pytest.approx([0.12, 0.2, 0.3, 0.4])
    info = nestprof.json("info", run)
    assert (info["command"], info["complete"], info["threads"]) == ("./solver 'a b'", True, 4)
    assert (info["wall"], info["cpu"]) == pytest.approx((2.5, 3))
    assert {row["name"]: row["value"] for row in info["counters"]}["processes"] == 2


def test_killed_child_makes_the_run_incomplete(nestprof, run):
    Arena().sample([(1, 16)], 100).save(run)
    Arena(pid=101, start=1, ending=SIGNALED, code=11).save(run)
    assert not nestprof.json("info", run)["complete"]
    assert "101 was killed by SIGSEGV" in nestprof.warnings(run)


def test_ranks_do_not_depend_on_pids_or_dates_of_other_hosts(nestprof, run):
    Arena(start=3600_000).in_job(0, 2, "late").sample([(1, 16)], 100).save(run)
    Arena().in_job(1, 2, "early").sample([(1, 16)], 300).save(run)
    Arena(pid=50).sample([(1, 16)], 900).save(run)
    totals = [nestprof.json("top", run, "--rank", rank, "--thread", 0)["total"] for rank in (0, 1)]
    assert totals == pytest.approx([0.1, 0.3])
    info = nestprof.json("info", run)
    assert (info["ranks"], info["complete"], info["wall"]) == (2, True, pytest.approx(2))
    assert "outside the MPI ranks used 1" in nestprof.warnings(run)


def test_phases_of_a_rank_add_up_over_jobs(nestprof, run):
    for rank in (0, 1):
        first = Arena(pid=100 + rank).in_job(rank, 2, phases=(100, 1700, 400))
        second = Arena(pid=200 + rank, start=9000).in_job(rank, 2, key=2, phases=(200, 1900, 0))
        first.sample([(1, 16)], 100).save(run)
        second.sample([(1, 16)], 100).save(run)
    for rank in nestprof.json("ranks", run)["ranks"]:
        figures = [rank[name] for name in ("startup", "shutdown", "cpu")]
        assert figures == pytest.approx([0.3, 0.4, 2])
    assert nestprof.json("info", run)["wall"] == pytest.approx(4)


def test_troubles_of_many_ranks_take_one_warning_each(nestprof, run):
    for rank in (0, 1, 2, 5, 6):
        ending = {"ending": SIGNALED, "code": 15} if rank != 5 else {}
        Arena(pid=100 + rank, **ending).in_job(rank, 1000, phases=(100, 0, 0), cores=4).save(run)
    text = nestprof.warnings(run)
    assert "Missing: ranks 3-4, 7-999." in text
    assert "(ranks 0-2, 6 killed by SIGTERM; rank 5 never reached MPI_Finalize)" in text
    assert text.count("SIGTERM") == 1
    assert "5 ranks shared the 4 cores of elsewhere" in text


@pytest.mark.parametrize(
    ("wall", "cpu", "words"),
    [
        (5, 1, "too short for any sample"),
        (2000, 1, "almost no CPU time. A new recording would"),
        (9000, 900, "each recorded thread was too short"),
    ],
)
def test_run_without_samples_says_why(nestprof, run, wall, cpu, words):
    arena = Arena()
    arena.times = (*arena.times[:-1], 1 + wall * MS)
    arena.cpu = cpu * MS
    arena.save(run)
    assert words in nestprof.warnings(run)


@pytest.mark.parametrize(("clock", "words"), [(CPU, "samples of CPU time:"), (WALL, "samples:")])
def test_missing_samples_are_named_by_their_clock(nestprof, run, clock, words):
    Arena(clock=clock).save(run)
    assert f"There are no {words}" in nestprof.warnings(run)


@pytest.mark.parametrize(("used", "warned"), [(1, False), (30, True)])
def test_a_thread_without_a_timer_matters_if_it_worked(nestprof, run, used, warned):
    arena = Arena().sample([(1, 16)], 900)
    arena.sample([(1, 16)], 40, thread=arena.thread(101, 1, (25 * MS, 0, 0, 0)))
    arena.thread(102, 2, (used * MS, 0, 0, 0))
    arena.threads_missed = 1
    arena.save(run)
    assert ("1 thread got no timer" in nestprof.warnings(run)) == warned


def test_runs_never_mix(nestprof, run):
    Arena(run=b"earlier").sample([(1, 16)], 100).save(run)
    Arena(start=5).sample([(1, 16)], 400).save(run)
    assert nestprof.json("top", run)["total"] == pytest.approx(0.4)
    assert "another run" in nestprof.warnings(run)


@pytest.mark.parametrize(("kept", "total"), [(20, 0.4), (-8, 0.5)])
def test_damage_costs_only_what_follows_it(nestprof, run, kept, total):
    Arena().sample([(1, 16)], 400).save(run)
    damaged = Arena(pid=101, start=1).sample([(1, 16)], 100).sample([(1, 32)], 200).save(run)
    damaged.write_bytes(damaged.read_bytes()[:kept])
    assert nestprof.json("top", run)["total"] == pytest.approx(total)
    assert damaged.name in nestprof.warnings(run)
    assert not nestprof.json("info", run)["complete"]


def add_source(arena, name, scale=1.0, values=(5,), number=1):
    arena.add(11, "<HH32s16s16sd", 1, 0, name, b"bytes", b"from the future", scale)
    arena.add(5, f"<3IHHIQ{len(values)}Q", 0, arena.main, 0, WHOLE, number, 0, 1, *values)
    return arena


def test_a_source_needs_no_sampler_and_keeps_its_overflow(nestprof, run):
    Arena(clock=0).save(run)
    arena = add_source(Arena(pid=101, start=1, clock=0), b"held", scale=2.0)
    arena.add(5, "<3IHHI2Q", 0, 0, 0, 3, 1, 0, 1, 20)
    arena.save(run)
    rows = nestprof.json("top", run, "--metric", "held")["rows"]
    assert {row["name"]: row["self"] for row in rows} == {"[overflow]": 40, "[broken stack]": 10}


@pytest.mark.parametrize("name", ["time", "calls", "bytes", "user.cells", "cpu"])
def test_a_source_stays_apart_from_the_metric_whose_name_it_takes(nestprof, run, name):
    add_source(Arena().sample([(1, 16)], 400), name.encode()).save(run)
    assert nestprof.json("top", run)["total"] == pytest.approx(0.4)
    top = nestprof.json("top", run, "--metric", f"source.{name}")
    assert (top["total"], top["unit"]) == (5, "bytes")


@pytest.mark.parametrize(
    "fault", [{"name": b"x" * 32}, {"scale": 0.0}, {"values": ()}, {"number": 2}]
)
def test_a_damaged_source_costs_only_what_follows_it(nestprof, run, fault):
    add_source(Arena().sample([(1, 16)], 400), **{"name": b"held", **fault}).save(run)
    assert nestprof.json("top", run)["total"] == pytest.approx(0.4)
    assert "source" in nestprof.warnings(run)


def test_random_damage_never_loses_the_rest(nestprof, run):
    Arena().sample([(1, 16)], 400).save(run)
    damaged = Arena(pid=101, start=1).sample([(1, 16), (2, 8), (1, 32)], 100).save(run)
    (run / "launch").write_bytes(b"nestprof launch 1\0run-id\0one\0host\0elsewhere\0")
    original, chance = damaged.read_bytes(), random.Random(1)
    for _ in range(60):
        content = bytearray(original)
        for _ in range(6):
            content[chance.randrange(len(content))] = chance.randrange(256)
        damaged.write_bytes(content)
        nestprof("pack", run, "-o", "/dev/null", check=True)


def test_pack_refuses_what_is_no_run(nestprof, run, tmp_path):
    for directory, cause in ((run, "no process has recorded"), ("absent.d", "No such file")):
        done = nestprof("pack", directory)
        assert done.returncode == 2
        assert f"{directory}: {cause}" in done.stderr
    assert list(tmp_path.iterdir()) == [run]


def test_a_killed_process_used_at_least_its_sampled_time(nestprof, tmp_path):
    directory = tmp_path / "killed.d"
    directory.mkdir()
    Arena(ending=0).sample([(1, 16)], 1080).save(directory)
    info = nestprof.json("info", directory)
    counters = {row["name"]: row["value"] for row in info["counters"]}
    assert info["cpu"] == counters["task-clock"] == pytest.approx(1.08)
    assert counters["page-faults"] is None
