"""PETSc's text log, with rows printed by the formats of its releases."""

import pytest

OLD = "%-16s %7d%4.1f %5.4e%4.1f %3.2e%4.1f %2.1e %2.1e %2.1e" + " 98100100100100 " * 2 + "%5.0f"
NEW = "%-16s %7d %3.1f %5.4e %3.1f %3.2e %3.1f %2.1e %2.1e %2.1e" + " 98 100" * 5 + " %5.0f"
STAGE = "%2d: %15s: %6.4e  50.0%%  0.0000e+00   0.0%%  %5.3e %5.1f%%"
STAGE += "  %5.3e      %5.1f%%  0.000e+00   0.0%%"
MAIN = STAGE % (0, "Main Stage", 9, 4000, 100, 1000, 100)
UNTIMED = (
    "MatMult              100 1.0 %s 5.00e+08 1.0 4.0e+01 1.0e+02 0.0e+00" + "  0" * 10 + "  n/a"
)
GPU = "    n/a       2 1.50e+00    1 2.50e-01 100"


def event(name, calls=1, ratio=1, form=NEW, time=2):
    return form % (name, calls, ratio, time, 125, 8e6, 12.5, 40, 100, 3, 16)


@pytest.fixture
def log(tmp_path):
    def write(*rows, stages=(MAIN,), titles="", ranks=4, change=str):
        lines = [
            "---------- PETSc Performance Summary: ----------",
            f"./app on a  named node1 with {ranks} processes, by ann on Fri Jul 27 15:30:21 2018",
            "Time (sec):           1.000e+01     1.000   1.000e+01",
            "MPI Messages:         1.000e+03     1.000   1.000e+03  4.000e+03",
            "MPI Message Lengths:  1.000e+06     1.000   1.000e+03  4.000e+06",
            *stages,
            "Event                Count      Time (sec)     " + titles,
            "--- Event Stage 0: Main Stage",
            *rows,
            "-" * 120,
        ]
        (tmp_path / "log").write_text(change("\n".join(lines) + "\n"))
        return "log"

    return write


@pytest.mark.parametrize("form", [OLD, NEW], ids=["old", "new"])
def test_names_counts_and_ratios_are_told_apart(nestprof, log, form):
    names = ["Vec", "Level 2", "Year 2024", "dt 1.0e-03 nan", "A long name that ends in 300"]
    counts = [(1, 1), (12, 0), (12, 12), (300, 150), (1500, 125), (123456, 1234.6)]
    counts += [(1234567, 12.5), (123456789, 1)]
    cases = {f"{i}{name}": count for name in names for i, count in enumerate(counts)}
    rows = nestprof.rows(log(*(event(name, *count, form) for name, count in cases.items())))
    assert {name: row["calls"] for name, row in rows.items()} == {
        name: count[0] for name, count in cases.items()
    }
    assert {(row["total"], row["min"], row["flops"]) for row in rows.values()} == {(2, 0.016, 8e6)}


def test_a_count_that_reads_two_ways_is_unknown(nestprof, log):
    top = nestprof.json("top", log(event("Vec", 12500001, 25, OLD), event("Mat", -5)))
    assert [(row["calls"], row["total"]) for row in top["rows"]] == [(None, 2)] * 2
    assert "calls of 2 events are unknown" in top["warnings"][0]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("e+", "e+0"),
        lambda text: text.replace("3.0e+00", "\n3.0e+00"),
        lambda text: "".join(" ".join(line.split()) + "\n" for line in text.splitlines()),
        lambda text: text.replace("Level", "------\nWarning -- total time of even greater\nLevel"),
        lambda text: "".join(f"> {line}\n" for line in text.splitlines()),
    ],
    ids=["three-digit-exponents", "wrapped", "blanks-joined", "interrupted", "quoted"],
)
def test_rows_outlive_changes_on_their_way(nestprof, log, change):
    row = nestprof.rows(log(event("Level 2", 24, 12, OLD), change=change))["Level 2"]
    assert (row["calls"], row["total"], row["min"], row["flops"]) == (24, 2, 0.016, 8e6)


def test_repeated_and_missing_names_keep_their_rows(nestprof, log):
    rows = [event("Pack", time=time) for time in (1, 2, 3)]
    rows += ["--- Event Stage 1: Unknown", "--- Event Stage 2: Unknown", event("", time=4)]
    path = log(*rows, stages=[MAIN, STAGE % (2, "", 1, 0, 0, 0, 0)])
    totals = {name: row["total"] for name, row in nestprof.rows(path).items()}
    assert totals == {"Pack": 1, "Pack #2": 2, "Pack #3": 3, "[unnamed]": 4}
    stages = nestprof.rows(path, "--by", "stage")
    assert {name: row["total"] for name, row in stages.items()} == {"Main Stage": 9, "[unnamed]": 1}


@pytest.mark.parametrize("lengths", [(750, 250), (3e6 / 3960, 25000)], ids=["old", "new"])
def test_bytes_of_stages(nestprof, log, lengths):
    stages = [
        STAGE % (0, "Main Stage", 5, 3960, 99, lengths[0], 75),
        STAGE % (1, "Solve", 5, 40, 1, lengths[1], 25),
    ]
    rows = nestprof.rows(log(stages=stages), "--by", "stage", "--metric", "bytes", "--stat", "sum")
    assert [row["total"] for row in rows.values()] == pytest.approx([3e6, 1e6], rel=1e-3)


@pytest.mark.parametrize("ranks", [1, 4])
@pytest.mark.parametrize("time", [" n/a     n/a  ", "  nan nan", " -nan-nan"])
def test_an_event_without_a_time_keeps_the_rest(nestprof, log, time, ranks):
    top = nestprof.json("top", log(UNTIMED % time + GPU, ranks=ranks))
    (row,) = top["rows"]
    assert (row["total"], row["min"], row["calls"], row["flops"]) == (None, None, 100, 5e8)
    (warning,) = top["warnings"]
    assert "-log_view_gpu_time" in warning


def test_an_event_without_a_time_is_no_hot_spot(nestprof, log):
    untimed = UNTIMED % "n/a n/a" + GPU
    report = nestprof("report", log(untimed, event("KSPSolve")), check=True).stdout
    assert "KSPSolve" in report
    assert "MatMult" not in report
    assert "Hot spots" not in nestprof("report", log(untimed), check=True).stdout


def test_a_mail_programs_no_break_spaces_are_blanks(nestprof, log):
    rows = event("VecAYPX", 1500, 125, OLD), event("MGSmooth Level 2")
    plain = nestprof.json("top", log(*rows))
    mailed = nestprof.json("top", log(*rows, change=lambda text: text.replace("  ", " \xa0")))
    assert mailed == plain


def test_an_excerpt_is_told_what_it_lacks(nestprof, log):
    result = nestprof("top", log(event("Vec"), change=lambda text: text[text.index("Event") :]))
    assert result.returncode == 2
    assert "lacks its start" in result.stderr


def test_memory_and_gpu_columns_are_metrics(nestprof, log):
    row = UNTIMED % "n/a n/a" + "    -8       4      20      12" + GPU
    path = log(row, titles="Flop  Total  Malloc EMalloc MMalloc RMI   GPU")
    expected = {
        "malloc-kept": -2e6,
        "malloc-temporary": 1e6,
        "malloc-peak": 5e6,
        "resident": 3e6,
        "to-gpu-copies": 2,
        "to-gpu-bytes": 1.5e6,
        "from-gpu-copies": 1,
        "from-gpu-bytes": 2.5e5,
        "gpu-flops": 5e8,
    }
    for metric, value in expected.items():
        top = nestprof.json("top", path, "--metric", metric)
        assert (top["rows"][0]["total"], top["total"]) == (value, None), metric


def test_a_rate_is_not_taken_for_flops(nestprof, log):
    assert nestprof.rows(log(event("Vec"), titles="Flops/sec"))["Vec"]["flops"] is None


@pytest.mark.parametrize(
    ("ranks", "name"), [(1, "Main Stage"), (4, "Main Stage [mean over ranks]")]
)
def test_stages_are_listed_beside_events(nestprof, log, ranks, name):
    path = log(event("Vec"), event("Mat", time=9.5), ranks=ranks)
    rows = nestprof.json("top", path, "--by", "timer")["rows"]
    assert [(row["name"], row["total"]) for row in rows] == [("Mat", 9.5), (name, 9), ("Vec", 2)]
