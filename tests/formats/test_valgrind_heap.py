"""The files of massif and memcheck: who is blamed, and for how much."""

import re

import pytest

import support

HELD = {"by_malloc()": 400000, "by_calloc()": 300000, "by_new()": 200000, "by_vector()": 100024}
MASSIF = """desc: --stacks=yes
cmd: ./solver
time_unit: i
#-----------
snapshot=0
#-----------
time=0
mem_heap_B=1000
mem_heap_extra_B=24
mem_stacks_B=300
heap_tree=peak
n2: 1000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc.
 n2: 990 0x4005F1: grow(int) (a.c:3)
  n0: 900 0x400600: main (a.c:9)
  n0: 90 in 3 places, all below massif's threshold (10.00%)
 n0: 10 in 1 place, below massif's threshold (10.00%)
#-----------
snapshot=1
#-----------
time=9
mem_heap_B=1005
mem_heap_extra_B=24
mem_stacks_B=300
heap_tree=empty
"""


@pytest.fixture
def subject(build_program):
    support.require("valgrind")
    return build_program("heap_subject.cpp", "-O0")


def valgrind(nestprof, *words):
    return support.execute(["valgrind", *words], cwd=nestprof.directory).stderr


def selves(nestprof, text, *options):
    rows = nestprof.json("top", "-", "-n", 0, *options, input=text)["rows"]
    return {row["name"]: row["self"] for row in rows if row["self"]}


@pytest.mark.parametrize("option", ["--heap=yes", "--stacks=yes", "--pages-as-heap=yes"])
def test_massifs_peak_is_that_of_ms_print(nestprof, subject, option):
    valgrind(nestprof, "--tool=massif", option, "--threshold=0", "--massif-out-file=m", subject)
    printed = support.execute(["ms_print", "m"], cwd=nestprof.directory).stdout.replace(",", "")
    peak = re.search(r"(\d+) \(peak\)", printed)[1]
    memory, heap = re.search(rf"^ *{peak} +\d+ +(\d+) +(\d+) ", printed, re.M).groups()
    assert nestprof.json("top", "m")["total"] == int(heap)
    assert nestprof.json("top", "m", "--metric", "memory")["total"] == int(memory)
    rows = nestprof.rows("m")
    assert not {"malloc", "mmap", "sbrk"} & set(rows)
    if option != "--pages-as-heap=yes":
        assert {name: rows[name]["self"] for name in HELD} == HELD


@pytest.mark.parametrize("margin", ["", "    ", "> ", " 3: "])
def test_what_massif_does_not_trace_has_a_name(nestprof, margin):
    text = "".join(margin + line for line in MASSIF.splitlines(True))
    heap = {"grow(int)": 990, "[below threshold]": 10}
    assert selves(nestprof, text) == heap
    others = {"[heap overhead]": 24, "[stacks]": 300}
    assert selves(nestprof, text, "--metric", "memory") == heap | others
    assert selves(nestprof, text, "--under", "main") == {"grow(int)": 900}


def test_without_a_peak_the_largest_tree_is_read(nestprof):
    top = nestprof.json("top", "-", input=MASSIF.replace("=peak", "=detailed"))
    assert top["total"] == 1000 and "marks no peak. This is snapshot 0" in top["warnings"][0]


def test_a_cut_tree_keeps_its_total(nestprof):
    text = MASSIF[: MASSIF.index("ain (a.c:9)")]
    assert selves(nestprof, text) == {"grow(int)": 990, "[not listed]": 10}
    assert "cut short" in nestprof.json("top", "-", input=text)["warnings"][0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("n0: 900", "n0: 999", "snapshot 0: the parts of an entry hold more"),
        ("n0: 900", "oops", "line 14: a line of the heap tree"),
        ("B=1000", "B=lots", "line 8: a figure is not a number"),
    ],
)
def test_a_damaged_massif_file_is_refused(nestprof, old, new, message):
    done = nestprof("top", "-", input=MASSIF.replace(old, new))
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize(
    ("option", "count"),
    [("--show-error-list=yes", "errors (4 with repeats) in"), ("--quiet", "errors in")],
)
def test_memcheck_blames_the_caller_and_counts_errors(nestprof, subject, option, count):
    text = valgrind(nestprof, "--leak-check=full", option, subject, "misbehave")
    assert selves(nestprof, text) == HELD | {"by_strdup()": 8}
    assert selves(nestprof, text, "--metric", "errors") == {"read_past(int const*)": 1, "main": 1}
    (warning,) = nestprof.json("top", "-", input=text)["warnings"]
    assert f"found 2 memory {count}" in warning
    assert "Invalid read of size 4 in read_past(int const*) at heap_subject.cpp:" in warning


def test_a_run_with_memcheck_reports_errors_if_there_are_any(nestprof, subject):
    def report(*words):
        return " ".join(nestprof("run", "--with", "memcheck", subject, *words).stderr.split())

    assert "2 memory errors (4 with repeats)" in report("misbehave")
    assert "memory error" not in report()


def test_errors_add_up_over_ranks_and_no_leak_is_an_answer(nestprof):
    for pid in (7, 8):
        lines = [
            "Invalid write of size 8",
            "   at 0x1: fill (a.c:4)",
            "",
            "ERROR SUMMARY: 1 errors from 1 contexts",
        ]
        (nestprof.directory / str(pid)).write_text("".join(f"=={pid}== {line}\n" for line in lines))
    warnings = nestprof.json("report", "7", "8", "--as-ranks")["warnings"]
    assert "Over all processes, memcheck found 2 memory errors." in warnings
    top = nestprof.json("top", "7")
    assert top["total"] == 0 and "Memcheck's report lists no leak." in top["warnings"]
