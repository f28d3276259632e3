"""diff and scale, on planted changes of known size."""

import pytest

import support

HEADER = "Stage Name,Event Name,Rank,Count,Time,Num Messages,Message Length,Num Reductions,FLOP"


@pytest.fixture
def folded(tmp_path):
    def write(name, **weights):
        (tmp_path / name).write_text("".join(f"main;{f} {w}\n" for f, w in weights.items()))
        return name

    return write


@pytest.fixture
def petsc_log(tmp_path):
    def write(name, wall, **events):
        ranks = len(next(iter(events.values())))
        rows = [f"{HEADER},{ranks}"]
        for rank in range(ranks):
            rows.append(f"Main Stage,summary,{rank},1,{wall},0,0,0,0")
            rows += [f"Main Stage,{e},{rank},{v[rank]},0,0,0,0" for e, v in events.items()]
        (tmp_path / name).write_text("\n".join(rows) + "\nMETADATA\nNumCells\n1000")
        return name

    return write


@pytest.fixture(scope="module")
def planted(module_nestprof, build_program):
    return lambda *words, flags=(): module_nestprof.record(
        build_program("planted.c", flags), *words
    )


def test_rows_add_up_and_are_marked(nestprof, folded):
    diff = nestprof.json("diff", folded("a", f=100, g=50, old=5), folded("b", f=160, g=50, new=20))
    rows = [(r["name"], r["delta"], r["significant"], r["status"]) for r in diff["rows"]]
    assert rows == [
        ("f", 60, True, None),
        ("new", 20, True, "new"),
        ("old", -5, True, "vanished"),
        ("g", 0, False, None),
    ]
    assert (diff["old"], diff["new"], diff["delta"]) == (155, 230, 75)
    tree = nestprof.json("diff", "a", "b", "--tree")["rows"]
    assert [(r["depth"], r["name"], r["delta"]) for r in tree[:2]] == [
        (0, "main", 75),
        (1, "f", 60),
    ]


def test_planted_change_across_a_rebuild(nestprof, planted):
    old, new = planted(0.1, 0.3, 1), planted(0.7, 0.3, 1, flags="-O1")
    diff = nestprof.json("diff", old, new)
    first = diff["rows"][0]
    assert (first["name"], first["significant"]) == ("write_output", True)
    assert first["delta"] == pytest.approx(float(new.stdout) - float(old.stdout), rel=0.15)
    assert sum(row["delta"] for row in diff["rows"]) == pytest.approx(diff["delta"])
    assert any("The command differs" in warning for warning in diff["warnings"])


@pytest.mark.parametrize(
    ("new", "options", "status"),
    [
        ((101, 99, 103), [], 0),
        ((90, 140, 112), [], 0),
        ((130, 131, 129), [], 1),
        ((130, 131, 129), ["--match", "^g$"], 0),
        ((108, 109, 110), [], 0),
        ((108, 109, 110), ["--match", "^f$", "-n", 1], 1),
        ((50, 51, 52), [], 0),
    ],
)
def test_fail_over_needs_a_significant_rise(nestprof, folded, new, options, status):
    before = [folded(f"a{w}", f=w, g=100) for w in (100, 98, 102)]
    after = [folded(f"b{w}", f=w, g=100) for w in new]
    done = nestprof("diff", *before, "--vs", *after, "--fail-over", "5%", *options)
    assert done.returncode == status


def test_one_sample_more_is_noise_where_the_total_is_a_count_of_samples(nestprof, tmp_path):
    for count in (10, 12):
        (tmp_path / f"p{count}").write_text("p 1 1.0: 1000 cpu-clock:\n\t1 f (/p)\n\n" * count)
    assert not nestprof.json("diff", "p10", "p12")["significant"]


def test_more_calls_are_told_from_slower_calls(nestprof, petsc_log):
    old = petsc_log("a", 3, Assemble=["1,1"], Solve=["10,2"])
    new = petsc_log("b", 8, Assemble=["5,5"], Solve=["10,3"])
    rows = nestprof.json("diff", old, new)["rows"]
    parts = [(row["name"], row["from_calls"], row["from_speed"]) for row in rows]
    assert parts == [("Assemble", 4, 0), ("Solve", 0, 1)]
    assert "| Assemble |" in nestprof("diff", old, new, "--format", "markdown").stdout


def test_profiles_that_cannot_be_compared(nestprof, folded, petsc_log, tmp_path):
    (tmp_path / "other").write_text("x;y 5\n")
    for partner, message in (
        ("other", "nothing in common"),
        (petsc_log("b", 1, A=["1,1"]), "units"),
    ):
        done = nestprof("diff", folded("a", f=1), partner)
        assert done.returncode == 2 and message in done.stderr


def test_scaling_of_petscs_logs_blames_the_cause(nestprof, petsc_log):
    one = petsc_log("one", 10, Solve=["1,8"], Diagnostics=["1,2"], VecNorm=["1,0.01"])
    two = petsc_log(
        "two", 6, Solve=["1,4", "1,4"], Diagnostics=["1,2", "1,0.01"], VecNorm=["1,0.01", "1,2"]
    )
    scale = nestprof.json("scale", two, one)
    last = scale["runs"][1]
    assert (last["ranks"], last["time"]) == (2, 6)
    assert (last["speedup"], last["efficiency"]) == pytest.approx((10 / 6, 10 / 12))
    assert (last["serial_fraction"], last["throughput"]) == pytest.approx((0.2, 1000 / 6))
    assert scale["rows"][0] == {"name": "Diagnostics", "times": [2, 2], "lost": 1}
    assert nestprof.json("scale", two, one, "--weak")["runs"][1]["efficiency"] == pytest.approx(
        10 / 6
    )


def test_scaling_over_threads(nestprof, planted):
    one, two = planted(0.4, 0.6, 1), planted(0.4, 0.6, 2)
    scale = nestprof.json("scale", two, one)
    assert [run["workers"] for run in scale["runs"]] == [1, 2]
    assert scale["rows"][0]["name"] == "write_output"
    assert scale["rows"][0]["lost"] == pytest.approx(float(two.stdout) / 2, rel=0.2)


def test_scaling_over_ranks_splits_the_loss(nestprof, build_program, require):
    library = support.RUNTIME.parent
    flags = ["-DUSE_MPI", f"-L{library}", f"-Wl,-rpath,{library}", "-lnestprof", "-lm"]
    program = build_program(support.ROOT / "examples" / "flame.c", flags, "mpicc.openmpi")
    mpirun = [require("mpirun.openmpi"), "--oversubscribe", "-n"]
    scale = nestprof.json("scale", *(nestprof.record(*mpirun, n, program) for n in (2, 1)))
    base, last = scale["runs"]
    parts = last["imbalance"] + last["communication"] + last["extra_work"]
    assert parts == pytest.approx(last["time"] - base["time"] / 2)
    assert sum(row["times"][0] for row in scale["rows"]) == pytest.approx(base["time"], rel=1e-3)
    # On a busy machine the late rank, too, waits in MPI: for the other to get a core.
    first, second = (row["name"] for row in scale["rows"][:2])
    waited_longer = last["communication"] > last["imbalance"] / 2
    assert (second if waited_longer and first == "[communication]" else first) == "chemistry"
    assert not any(row["name"].startswith("MPI_") for row in scale["rows"])


def test_waiting_for_turns_is_charged_once(nestprof, build_program, require):
    program = build_program("take_turns.c", compiler="mpicc.openmpi")
    mpirun = [require("mpirun.openmpi"), "--oversubscribe", "-n"]
    scale = nestprof.json("scale", *(nestprof.record(*mpirun, n, program) for n in (1, 2)))
    times = {row["name"]: row["times"][1] for row in scale["rows"]}
    waited = scale["runs"][1]["communication"]
    assert times["[communication]"] < waited - times["read_input"] / 2


def test_a_loss_outside_the_rows_is_not_blamed_on_them(nestprof, petsc_log):
    one, two = petsc_log("one", 10, Solve=["1,1"]), petsc_log("two", 10, Solve=["1,1"] * 2)
    assert nestprof.json("scale", one, two)["findings"][1].startswith("Most of that is in none")


def test_different_sizes_compare_by_throughput_alone(nestprof, petsc_log, tmp_path):
    one, two = petsc_log("one", 10, Solve=["1,8"]), petsc_log("two", 8, Solve=["1,6"] * 2)
    (tmp_path / two).write_text((tmp_path / two).read_text() + "0")
    scale = nestprof.json("scale", one, two)
    last = scale["runs"][1]
    assert (last["speedup"], last["efficiency"], last["throughput"]) == (None, None, 1250)
    assert scale["rows"] == []
    assert "nan" not in nestprof("scale", one, two, check=True).stdout
