"""Files of every format version still open whole.

flame.nprof is examples/flame.c on two ranks, serial.nprof the same without MPI, and script.nprof.d
a shell with six short commands, which share a pool. sources.nprof.d is from
`generate_run DIRECTORY 2 10 1`, and states.nprof and its directory from
`generate_run DIRECTORY 2 60`.
"""

import tarfile

import pytest

import support

VERSION_1 = support.ROOT / "tests" / "fixtures" / "v1"


def unpack(name, folder, version=VERSION_1):
    with tarfile.open(version / f"{name}.tar.gz") as archive:
        archive.extractall(folder)
    return folder / name


@pytest.fixture(params=["file", "run directory"])
def version_1(request, tmp_path):
    if request.param == "file":
        return VERSION_1 / "flame.nprof"
    return unpack("flame.nprof.d", tmp_path)


def test_version_1_keeps_its_run_and_samples(nestprof, version_1):
    info = nestprof.json("info", version_1)
    assert (info["ranks"], info["threads"], info["samples"]) == (2, 6, 1211)
    assert (info["wall"], info["cpu"]) == pytest.approx((6.341687753, 5.118297941))
    assert info["complete"]
    late = nestprof.json("top", version_1, "--rank", 1)
    assert (late["samples"], late["total"]) == pytest.approx((610, 2.571433932))


def test_version_1_keeps_its_timers_and_mpi(nestprof, version_1):
    rows = {row["name"]: row for row in nestprof.json("timers", version_1)["rows"]}
    chemistry = rows["chemistry"]
    assert (chemistry["calls"], chemistry["depth"], chemistry["max_rank"]) == (400, 1, 1)
    assert (chemistry["min"], chemistry["max"]) == pytest.approx((0.043168447, 4.094982972))
    assert rows["diffusion"]["flops"] == 200_000_000
    assert rows["MPI_Sendrecv"]["calls"] == 800
    ranks = nestprof.json("ranks", version_1)
    assert (ranks["late_rank"], ranks["recoverable"]) == pytest.approx((1, 2.0480643715))
    assert [rank["host"] for rank in ranks["ranks"]] == ["node1", "node1"]


# A run directory takes its names from the binaries, which are not kept.
def test_a_version_1_file_keeps_its_names_and_lines(nestprof):
    rows = nestprof.json("lines", VERSION_1 / "flame.nprof", "^react$")["rows"]
    assert next(row["self"] for row in rows if row["line"] == 74) == pytest.approx(0.0039965835)


def test_a_version_1_file_keeps_its_labels(nestprof):
    info = nestprof.json("info", VERSION_1 / "serial.nprof")
    assert (info["ranks"], info["samples"], info["labels"]) == (1, 506, {"mesh": "fine"})


def test_a_version_1_pool_keeps_its_processes(nestprof, tmp_path):
    directory = unpack("script.nprof.d", tmp_path)
    assert sorted(path.suffix for path in directory.iterdir()) == [".arena", ".pool"]
    nestprof("pack", directory, "-o", "packed.nprof", check=True)
    for profile in (unpack("script.nprof.d", tmp_path / "again"), "packed.nprof"):
        info = nestprof.json("info", profile)
        counters = {counter["name"]: counter["value"] for counter in info["counters"]}
        assert (counters["processes"], counters["page-faults"], info["complete"]) == (7, 448, True)
        assert (info["wall"], info["cpu"]) == pytest.approx((0.008175711, 0.005228163))


def test_a_version_2_run_directory_keeps_both_its_sources(nestprof, tmp_path):
    directory = unpack("sources.nprof.d", tmp_path, VERSION_1.with_name("v2"))
    for metric, total in (("cpu", 786.000107642), ("stored", 4096), ("blocks", 4)):
        top = nestprof.json("top", directory, "--rank", 1, "--metric", metric)
        assert top["total"] == pytest.approx(total)
    assert nestprof.json("info", directory)["samples"] == 2 * 196500


@pytest.mark.parametrize("name", ["states.nprof", "states.nprof.d"])
def test_stored_states_keep_their_time(nestprof, tmp_path, name):
    folder = VERSION_1.with_name("v2")
    profile = unpack(name, tmp_path, folder) if name.endswith(".d") else folder / name
    expected = {
        r"^\[system\]": 4.235010076,
        r"^\[page faults\]": 1.494016556,
        r"^/scratch/restart.dat": 0.839997894,
        r"^\[core\]": 0.157199884,
        r"^\[blocked\]": 1.949171985,
    }
    for pattern, seconds in expected.items():
        top = nestprof.json("top", profile, "--rank", 1, "--metric", "wall", "--under", pattern)
        assert top["total"] == pytest.approx(seconds), pattern


def test_a_version_1_run_directory_has_no_wall_time(nestprof, tmp_path):
    assert "wall" not in nestprof.json("info", unpack("flame.nprof.d", tmp_path))["metrics"]


def test_version_2_keeps_its_messages(nestprof):
    """Of a pipeline of two ranks, in which the first sends a number in each of 40 steps."""
    shown = nestprof.json("messages", VERSION_1.with_name("v2") / "messages.nprof")
    assert shown["pairs"] == [{"from": 0, "to": 1, "messages": 40, "bytes": 320}]
    assert shown["sizes"] == [{"up_to": 8, "messages": 40}]
    assert (shown["waits"][0]["rank"], shown["waits"][0]["for_rank"]) == (0, 1)


@pytest.mark.parametrize("name", ["aarch64.nprof", "aarch64.nprof.d"])
def test_what_aarch64_recorded_opens(nestprof, tmp_path, name):
    """Of `timer_scenarios times` on an emulated machine, where it was packed too."""
    folder = VERSION_1.with_name("v2")
    profile = unpack(name, tmp_path, folder) if name.endswith(".d") else folder / name
    info = nestprof.json("info", profile)
    assert (info["samples"], info["whole_stacks"], info["complete"]) == (12, 1, True)
    assert (info["wall"], info["cpu"]) == pytest.approx((0.204658224, 0.06491792))
    timers = {row["name"]: row for row in nestprof.json("timers", profile)["rows"]}
    assert timers["often"]["calls"] == 20
    assert timers["asleep"]["total"] == pytest.approx(0.100066912)
    assert name.endswith(".d") or nestprof.json("top", profile)["rows"][0]["name"] == "times"
