"""Text gives the same answers whatever stands before each of its lines."""

import pytest

from test_formats import ANSWERS, PERF_STAT, PETSC_TEXT

# Each takes the number of the line.
MARGINS = {
    "indented": lambda n: "    ",
    "tab": lambda n: "\t",
    "mail": lambda n: "> ",
    "mail twice": lambda n: "> > ",
    "github": lambda n: f"2024-05-01T10:00:{n:02}.{n * 7919}Z ",
    "jenkins": lambda n: f"[2024-05-01T10:00:{n:02}.123Z] ",
    "hydra": lambda n: "[3] ",
    "open mpi 5": lambda n: "[prterun-node7-4711@1,2]<stdout>: ",
    "stamped srun": lambda n: f"2024-05-01T10:00:{n:02}Z  0: ",
    "quoted srun": lambda n: "> 0: ",
}
# These could be anything, so only a landmark tells them.
ODD_MARGINS = {
    "docker": lambda n: f"#12 {n * 1.7:.2f} ",
    "padded seconds": lambda n: f"[{n * 3:5}s] ",
    "syslog": lambda n: f"May  1 10:00:{n:02} node1 job[77]: ",
    "gitlab": lambda n: f"2024-05-01T10:00:{n:02}.123456Z 01{'OE'[n % 2]} ",
    "pytest": lambda n: "E   ",
}
WITHOUT_LANDMARK = {"folded", "perf-script"}
CASES = [
    pytest.param(kind, margin, id=f"{kind}, {name}")
    for kind in ANSWERS
    for name, margin in (MARGINS if kind in WITHOUT_LANDMARK else MARGINS | ODD_MARGINS).items()
]


def with_margin(text, margin):
    lines = enumerate(text.splitlines())
    return "".join((margin(number) + line).rstrip() + "\n" for number, line in lines)


def read(nestprof, view, text, *options):
    (nestprof.directory / "file").write_text(text)
    return nestprof.json(view, "file", *options)


@pytest.mark.parametrize(("kind", "margin"), CASES)
def test_rows_are_those_of_the_clean_file(nestprof, kind, margin):
    text = ANSWERS[kind][0]
    clean, other = (read(nestprof, "top", form) for form in (text, with_margin(text, margin)))
    assert clean["rows"]
    for key in ("name", "self", "total"):
        assert [row[key] for row in other["rows"]] == [row[key] for row in clean["rows"]]
    assert other["warnings"] == clean["warnings"]


@pytest.mark.parametrize("name", MARGINS | ODD_MARGINS)
def test_counters_are_those_of_the_clean_file(nestprof, name):
    quoted = with_margin(PERF_STAT, (MARGINS | ODD_MARGINS)[name])
    clean, other = (read(nestprof, "info", form)["counters"] for form in (PERF_STAT, quoted))
    assert other == clean != []


def log_with_stages(count):
    lines = PETSC_TEXT.splitlines(keepends=True)
    row = next(line for line in lines if line.startswith(" 0:"))
    rows = [row.replace(" 0:      Main Stage", f"{n:2}:         Stage{n:02}") for n in range(count)]
    return PETSC_TEXT.replace(row, "".join(rows)).replace("Main Stage", "Stage00")


@pytest.mark.parametrize("label", ["", " 0: "])
def test_numbers_of_stages_are_not_labels_of_ranks(nestprof, label):
    text = with_margin(log_with_stages(40), lambda n: label)
    rows = read(nestprof, "top", text, "--by", "stage")["rows"]
    assert [row["total"] for row in rows] == [3] * 40


def test_other_ranks_lines_within_a_stamped_log_are_passed_over(nestprof):
    stray = "Pack & Send 2        99 1.0 9.0000e+00 1.0 8.00e+06 1.0 4.0e+01 1.0e+02 0.0e+00 9 9"
    text = "".join(
        f"10:00:01  0: {line}\n10:00:01 12: {stray}\n" for line in PETSC_TEXT.splitlines()
    )
    (row,) = read(nestprof, "top", text)["rows"]
    assert (row["total"], row["calls"]) == (1.44, 12)


def test_a_few_names_that_look_like_margins_stay_whole(nestprof):
    text = "main;a 1\n2: solve;b 2\nmain;c 3\nmain;d 4\n> x;e 5\n" * 3
    names = {row["name"] for row in read(nestprof, "top", text)["rows"]}
    assert {"2: solve", "> x"} <= names
