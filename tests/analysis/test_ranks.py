"""The verdict of `ranks`, on real MPI jobs with planted imbalances."""

import re

import pytest

import support

MPIRUN = ["mpirun.openmpi", "--oversubscribe", "-n", "2"]
LINK = [f"-L{support.RUNTIME.parent}", f"-Wl,-rpath,{support.RUNTIME.parent}", "-lnestprof"]
SLAB = """
units lj
processors * 1 1
lattice fcc 0.8442
region box block 0 40 0 12 0 12
create_box 1 box
region dense block 22 38 INF INF INF INF
create_atoms 1 region dense
mass 1 1.0
velocity all create 0.8 87287 loop geom
pair_style lj/cut 3.0
pair_coeff 1 1 1.0 1.0
neigh_modify every 10 delay 0
fix 1 all nve
run 100
"""


@pytest.fixture(scope="module")
def record(module_nestprof, build_program, require):
    require(MPIRUN[0])
    program = build_program("late_rank.c", LINK, "mpicc.openmpi")
    return lambda mode, *options: module_nestprof.record(*MPIRUN, program, mode, options=options)


@pytest.fixture(scope="module")
def late(record):
    return record("late")


def worked(recording):
    return [float(line.split()[1]) for line in sorted(recording.stdout.splitlines())]


def test_names_the_late_rank_its_function_and_the_seconds(nestprof, late):
    verdict = nestprof.json("ranks", late)
    own = worked(late)
    assert verdict["late_rank"] == 1
    assert (verdict["causes"][0]["name"], verdict["causes"][0]["rank"]) == ("refine_mesh", 1)
    assert not any(re.search("MPI|wait_for_all", cause["name"]) for cause in verdict["causes"])
    assert verdict["recoverable"] == pytest.approx((own[1] - own[0]) / 2, rel=0.1)
    assert [rank["useful"] for rank in verdict["ranks"]] == pytest.approx(own, rel=0.1)
    product = verdict["load_balance"] * verdict["communication_efficiency"]
    assert verdict["parallel_efficiency"] == pytest.approx(product)


def test_report_opens_with_the_verdict(nestprof, late):
    text = nestprof("report", late, check=True, env={"COLUMNS": 100}).stdout
    assert re.search(r"[Rr]ank 1 is late.*refine_mesh", " ".join(text.split("\n\nHot")[0].split()))
    assert "Next: nestprof ranks" in text


def test_views_give_the_spread_and_choose_ranks(nestprof, late):
    row = nestprof.rows(late)["refine_mesh"]
    assert (row["min"], row["min_rank"], row["max_rank"]) == (0, 0, 1)
    assert row["total"] == pytest.approx(row["max"] / 2)
    assert nestprof.rows(late, "--stat", "max")["refine_mesh"]["total"] == row["max"]
    assert nestprof.rows(late, "--rank", 1)["refine_mesh"]["total"] == row["max"]
    assert "refine_mesh" not in nestprof.rows(late, "--rank", 0)


def test_mpi_calls_are_listed_by_calling_function(nestprof, late):
    assert nestprof.rows(late, "--metric", "time")["MPI_Barrier"]["calls"] == 6
    by_caller = nestprof.rows(late, "--metric", "time", "--by", "caller")
    assert by_caller["MPI_Barrier in wait_for_all"]["calls"] == 6
    rows = nestprof.json("callers", late, "MPI_Barrier", "--metric", "time")["rows"]
    assert [(row["name"], row["calls"]) for row in rows] == [
        ("MPI_Barrier", 6),
        ("wait_for_all", 6),
    ]


def test_finds_ranks_that_take_turns(nestprof, record):
    verdict = nestprof.json("ranks", record("turns"))
    causes = {(cause["name"], cause["rank"]) for cause in verdict["causes"][:2]}
    assert causes == {("refine_mesh", 1), ("push_particles", 0)}
    assert "take turns" in " ".join(verdict["findings"])


def test_a_timer_explains_time_off_the_cpu(nestprof, record):
    profile = record("sleep")
    verdict = nestprof.json("ranks", profile)
    assert verdict["late_rank"] == 0
    timers = [cause for cause in verdict["causes"] if cause["kind"] != "function"]
    assert max(timers, key=lambda cause: cause["excess"])["name"] == "input"
    assert ("read_slow_file", "sleep") in {(c["name"], c["activity"]) for c in verdict["causes"]}
    assert "input (on 1 of 2 ranks)" in nestprof("timers", profile, env={"COLUMNS": 200}).stdout


def test_samples_alone_give_the_verdict(nestprof, record):
    verdict = nestprof.json("ranks", record("late", "--no-mpi"))
    assert (verdict["late_rank"], verdict["causes"][0]["name"]) == (1, "refine_mesh")
    assert "estimated from samples" in verdict["findings"][-1]


def test_lammps(nestprof, require, tmp_path):
    (tmp_path / "in.slab").write_text(SLAB)
    profile = nestprof.record(*MPIRUN, require("lmp"), "-in", "in.slab", "-log", "none")
    verdict = nestprof.json("ranks", profile)
    assert verdict["late_rank"] == 1
    assert verdict["causes"][0]["name"] == "LAMMPS_NS::PairLJCut::compute"


def test_many_ranks_get_a_distribution(nestprof, late, build_program):
    quick, slow = nestprof.record("true"), nestprof.record(build_program("physics.cc"))
    text = nestprof("ranks", *[quick] * 17, slow, *[quick] * 12, "--as-ranks", check=True).stdout
    assert "Rank 17 is late" in text and re.search("30 ranks: .* 1 late outlier", text)
    assert len(text.splitlines()) < 50
