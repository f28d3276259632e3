"""Other profilers' files: small ones with known answers, kept as people keep them."""

import gzip
import struct

import pytest

import support

FOLDED = "main;solve level 2 40\nmain;a;b 2.5\nmain;a 1\nmain;solve level 2 10\n"
PERF_SCRIPT = """io pool [2] 7/8 [001] 1.500000: 2000000 cpu-clock:u:
\t  10 inner+0x4 (inlined)
\t  10 f(int)+0x4 (/bin/my prog (deleted))
\t  20 main+0x8 (/bin/prog)

prog 7 1.6: 3 page-faults:
\t  20 main+0x8 (/bin/prog)

prog 7 1.7: 1000000 cpu-clock:u:
\t  30 _Z1gv+0x1 (/bin/prog)
\t  20 main+0x8 (/bin/prog)

"""
CALLGRIND = """version: 1
creator: callgrind-3.19.0
positions: line
events: Ir Dr
fl=(1) a.c
fn=(1) main
3 10 1
cfn=(2) even
calls=1 7
+1 60 6
fn=(2)
7 20 2
cfn=(3) odd
calls=4 9
* 90 9
fn=(3)
9 40 4
cfn=(2)
calls=3 7
* 50 5
totals: 70 7
"""
PPROF_TEXT = """Type: cpu
Showing nodes accounting for 1.50s, 100% of 1.50s total
      flat  flat%   sum%        cum   cum%
     1.20s 80.00% 80.00%      1.50s   100%  main.run
     300ms 20.00%   100%      300ms 20.00%  operator new (inline)
"""
PETSC_CSV = """\
Stage Name,Event Name,Rank,Count,Time,Num Messages,Message Length,Num Reductions,FLOP,2
Main Stage,summary,0,1,4.5,0.,0.,0.,0.
Main Stage,Update(u,v),0,3,1.5,0.,0.,0.,1.2e+07
Main Stage,Unused,0,0,0.,0.,0.,0.,0.
Main Stage,summary,1,1,4.5,0.,0.,0.,0.
Main Stage,Update(u,v),1,3,2.5,0.,0.,0.,2e+07
Main Stage,Unused,1,0,0.,0.,0.,0.,0.
METADATA
Mode,NumCells
RICHARDS,64
"""
PETSC_TEXT = """step 1 done
---------- PETSc Performance Summary: ----------
./app on a linux named node1 with 4 processors, by ann Fri Jul 27 15:30:21 2018
Time (sec):           3.000e+00     1.000   3.000e+00
 0:      Main Stage: 3.0000e+00 100.0% 4.0000e+09 100.0% 0.0e+00 0.0% 0.0e+00 0.0% 0.0e+00 0.0%
--- Event Stage 0: Main Stage
Pack & Send 2        12 1.0 1.4400e+0014.4 8.00e+06 1.0 4.0e+01 1.0e+02 0.0e+00 98100  0  0  0
------------------------------------------------
"""
PETSC_XML = """<root><petscroot>
<runspecification><nprocesses>2</nprocesses></runspecification>
<timertree><totaltime>10.</totaltime>
<event><name>Flux<double></name><time><avgvalue>60</avgvalue><minvalue>50</minvalue>
<maxvalue>70</maxvalue><minloc>0</minloc><maxloc>1</maxloc></time><ncalls><value>2.</value></ncalls>
<events>
<event><name>A & B</name><time><value>20</value></time><ncalls><value>1.5</value></ncalls></event>
<event><name>self</name><time><value>40</value></time></event>
</events></event>
</timertree></petscroot></root>
"""
MEMCHECK = """==7== Memcheck, a memory error detector
==7== 1,016 (16 direct, 1,000 indirect) bytes in 1 blocks are definitely lost in loss record 1 of 2
==7==    at 0x48: malloc (in /usr/lib/vgpreload.so)
==7==    by 0x10: grow(int) (a.c:3)
==7==
==7==    definitely lost: 16 bytes in 1 blocks
==7==    indirectly lost: 1,000 bytes in 1 blocks
==7==    still reachable: 50 bytes in 1 blocks
==7== ERROR SUMMARY: 1 errors from 1 contexts
"""
PERF_STAT = """ Performance counter stats for './prog':

            926,13 msec task-clock    #    0,998 CPUs utilized
             2.584      page-faults   #    2,790 K/sec
   <not supported>      cycles

       0,927774421 seconds time elapsed
"""

# format: the file, and for some names their self and total
ANSWERS = {
    "folded": (FOLDED, {"solve level 2": (50, 50), "a": (1, 3.5)}),
    "perf-script": (
        PERF_SCRIPT,
        {"inner": (0.002, 0.002), "g": (0.001, 0.001), "main": (0, 0.003)},
    ),
    "callgrind": (CALLGRIND, {"main": (10, 70), "even": (20, 60), "odd": (40, None)}),
    "pprof-text": (PPROF_TEXT, {"main.run": (1.2, 1.5), "operator new": (0.3, 0.3)}),
    "petsc-csv": (PETSC_CSV, {"Update(u,v)": (None, 2)}),
    "petsc-text": (PETSC_TEXT, {"Pack & Send 2": (None, 1.44)}),
    "petsc-xml": (PETSC_XML, {"Flux<double>": (4, 6), "A & B": (2, 2)}),
    "memcheck": (MEMCHECK, {"grow(int)": (1016, 1016)}),
}


def prefixed(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(True)).encode()


def zstd(text):
    return support.execute([support.require("zstd")], input=text.encode(), text=False).stdout


KEPT_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "batch": lambda text: f"Job ID: 4711\n=====\n{text}=====\nCores per node: 4\n".encode(),
    "srun": prefixed(" 0: "),
    "mpirun": prefixed("[1,0]<stdout>:"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": zstd,
}


@pytest.fixture
def saved(tmp_path):
    def save(contents, name="file"):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    return save


@pytest.mark.parametrize("kept_as", KEPT_AS)
@pytest.mark.parametrize("kind", ANSWERS)
def test_right_answers_however_the_file_is_kept(nestprof, saved, kind, kept_as):
    text, answers = ANSWERS[kind]
    path = saved(KEPT_AS[kept_as](text))
    info, rows = nestprof.json("info", path), nestprof.rows(path)
    assert (info["format"], info["complete"]) == (kind, True)
    assert not any("Left out" in warning for warning in info["warnings"])
    for name, expected in answers.items():
        assert (rows[name]["self"], rows[name]["total"]) == pytest.approx(expected)
    assert not any("Job" in name or "Cores" in name for name in rows)


@pytest.mark.parametrize("kind", ANSWERS)
def test_every_view_works_or_names_one_that_does(nestprof, saved, kind):
    path = saved(ANSWERS[kind][0])
    nestprof("convert", path, "--to", "nprof", "-o", "copy", check=True)
    assert nestprof.rows("copy") == nestprof.rows(path)
    assert nestprof("top", "-", input=ANSWERS[kind][0], check=True).stdout
    for view in (["report"], ["tree"], ["timers"], ["callers", "."], ["ranks"]):
        done = nestprof(view[0], path, *view[1:])
        assert done.returncode == 0 or (done.returncode == 2 and "`nestprof top`" in done.stderr)


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_file_cut_anywhere_is_read_or_refused(nestprof, saved, kind):
    text = ANSWERS[kind][0]
    for size in range(0, len(text), 23):
        assert nestprof("report", saved(text[:size])).returncode in (0, 2)


@pytest.mark.parametrize(
    ("kind", "end", "total"),
    [("perf-script", "_Z1gv+0", 0.002), ("callgrind", "9 4", 30), ("petsc-xml", "<name>self", 10)],
)
def test_a_cut_file_gives_what_is_whole(nestprof, saved, kind, end, total):
    text = ANSWERS[kind][0]
    top = nestprof.json("top", saved(text[: text.index(end) + len(end)]))
    assert top["total"] == pytest.approx(total) and "cut short" in top["warnings"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CALLGRIND.replace("calls=3 7", "calls="), "line 19: the number of calls is missing"),
        (PETSC_CSV.replace("1.5", "fast"), "line 3: 'fast' is not a number"),
        (PETSC_CSV.replace("1.5", '"1,500"'), "line 3: '1,500' may have a decimal comma"),
        (PETSC_XML.replace(">20<", ">x<"), "line 7: a time is not a number"),
        ("just some words\n", "unknown format (known formats: nprof, gperftools"),
    ],
    ids=range(5),
)
def test_errors_name_the_file_the_place_and_the_cause(nestprof, saved, text, message):
    done = nestprof("top", saved(text))
    assert done.returncode == 2 and f"file: {message}" in done.stderr


def test_csv_saved_by_a_spreadsheet(nestprof, saved):
    cells = [line.replace("(u,v)", "(u|v)").split(",") for line in PETSC_CSV.splitlines()]
    rows = [";".join(f'"{c}"'.replace(".", ",").replace("|", ",") for c in row) for row in cells]
    again = saved("My run;;;\n" + ";;\n".join(rows), "again")
    assert nestprof.rows(again) == nestprof.rows(saved(PETSC_CSV))
    assert nestprof.json("info", again)["labels"] == {"Mode": "RICHARDS", "size": "64"}


def test_a_rank_whose_rows_are_cut_is_left_out(nestprof, saved):
    top = nestprof.json("top", saved(PETSC_CSV[: PETSC_CSV.index("Main Stage,Update(u,v),1")]))
    assert top["rows"][0]["total"] == 1.5 and "cut short" in top["warnings"][0]


def test_reduced_figures_keep_their_spread(nestprof, saved):
    flux, inner = nestprof.json("timers", saved(PETSC_XML))["rows"][:2]
    assert (flux["min"], flux["max"], flux["max_rank"], flux["calls"]) == (5, 7, 1, 2)
    assert (inner["calls"], inner["max"]) == (3, None)
    top = nestprof.json("top", saved(PETSC_TEXT))
    row = top["rows"][0]
    assert (top["stat"], row["stage"], row["calls"], row["flops"]) == ("max", "Main Stage", 12, 8e6)
    assert row["min"] == pytest.approx(0.1)


def test_petscs_report_is_found_after_megabytes_of_output(nestprof, saved):
    path = saved("iteration 5\n" * 300000 + PETSC_TEXT)
    assert nestprof.json("info", path)["ranks"] == 4


def test_perf_stat(nestprof, saved):
    csv = "926.13,msec,task-clock,1,100.00,,\n2584,,page-faults,1,100.00,,\n"
    csv += "<not counted>,,cycles,0,0,,\n"
    for text in (PERF_STAT, csv):
        counters = {c["name"]: c["value"] for c in nestprof.json("info", saved(text))["counters"]}
        assert (counters["task-clock"], counters["page-faults"]) == (0.92613, 2584)
        assert counters["cycles"] is None


@pytest.mark.parametrize("given", ["names", "paths", "totals"])
def test_simpleprofiler_from_any_of_its_files(nestprof, saved, given):
    saved(
        '1\t0x10\t3\t3\t3\t0.6\t0.6\t"_Z1fi"\n0\t0x20\t1\t4\t4\t0.2\t0.8\t"main"\n',
        "profdata_1_names",
    )
    saved("0 3 0 1 \n1 1 0 \n", "profdata_1_paths")
    saved("total_samples 5\n", "profdata_1_totals")
    rows = nestprof.json("tree", f"profdata_1_{given}")["rows"]
    assert [(r["name"], r["total"]) for r in rows] == [
        ("main", 0.04),
        ("f", 0.03),
        ("[no stack]", 0.01),
    ]


@pytest.mark.parametrize("layout", ["<11Q", ">11I"])
def test_gperftools_word_sizes(nestprof, saved, layout):
    words = struct.pack(layout, 0, 3, 0, 10000, 0, 7, 1, 0x1010, 0, 1, 0)
    rows = nestprof.rows(saved(words + b"1000-2000 r-xp 0 00:00 1 /no/prog\n"))
    assert rows["prog+0x10"]["self"] == pytest.approx(0.07)


@pytest.fixture(scope="module")
def real_gperftools(module_nestprof, build_program, require):
    require("libprofiler")
    program = build_program("physics.cc", "-Wl,--no-as-needed -lprofiler")
    path = module_nestprof.directory / "cpu.prof"
    support.execute([program], env={"CPUPROFILE": path})
    return program, path


def test_real_gperftools_profile_its_raw_form_and_its_table(nestprof, saved, real_gperftools):
    program, path = real_gperftools
    rows = nestprof.rows(path)
    assert rows["transport"]["total"] == pytest.approx(2 / 3 * rows["main"]["total"], rel=0.3)
    samples = nestprof.json("top", path)["samples"]
    for option in ("--raw", "--text"):
        text = support.execute([support.require("google-pprof"), option, program, path], text=False)
        top = nestprof.json("top", saved(text.stdout))
        assert (top["samples"], top["warnings"]) == (samples, [])


def test_moved_binary_is_named_with_an_option(nestprof, saved, real_gperftools):
    program, path = real_gperftools
    moved = saved(path.read_bytes().replace(bytes(program.parent), b"/moved"))
    assert "transport" not in nestprof.rows(moved)
    assert "transport" in nestprof.rows(moved, "--binary", program)
    assert "transport" in nestprof.rows(moved, "--search-path", program.parent)


def test_real_perf_data(nestprof, build_program, require, saved, tmp_path):
    record = [require("perf"), "record", "-e", "cpu-clock:u", "-F", 199, "-o", "perf.data"]
    support.execute([*record, build_program("physics.cc")], cwd=tmp_path)
    top = nestprof.json("top", "perf.data")
    assert top["rows"][0]["name"] == "detector::Tracker::step" and top["unit"] == "seconds"
    packed = saved(gzip.compress((tmp_path / "perf.data").read_bytes()))
    assert nestprof.json("top", packed)["samples"] == top["samples"]
