"""PETSc's formats as we write them, proved by PETSc's own tools and by reading them back."""

import csv
import glob
import xml.etree.ElementTree as ElementTree

import pytest

import support

LINK = [f"-L{support.RUNTIME.parent}", f"-Wl,-rpath,{support.RUNTIME.parent}", "-lnestprof", "-lm"]


def petsc_file(name):
    found = glob.glob(f"/usr/share/petsc/*/{name}")
    return found[0] if found else support.missing(name)


@pytest.fixture(scope="module")
def job(module_nestprof, build_program, require):
    source = support.ROOT / "examples" / "flame.c"
    program = build_program(source, ["-DUSE_MPI", *LINK], "mpicc.openmpi")
    return module_nestprof.record(require("mpirun.openmpi"), "--oversubscribe", "-n", 2, program)


@pytest.fixture
def xml(nestprof, job, tmp_path):
    done = nestprof("convert", job, "--to", "petsc-xml", "-o", "job.xml", check=True)
    assert "loses" in done.stderr and "'cpu'" in done.stderr
    return tmp_path / "job.xml"


def timers(nestprof, profile, *options):
    return {row["name"]: row for row in nestprof.json("timers", profile, *options)["rows"]}


def test_xml_has_every_part(xml):
    root = ElementTree.parse(xml).find("petscroot")
    assert root.findtext("runspecification/nprocesses") == "2"
    assert float(root.findtext("globalperformance/mflop/total")) == 400
    (step,) = (e for e in root.findall("timertree/event") if e.findtext("name") == "time step")
    assert step.findtext("ncalls/value") == "400"
    children = {event.findtext("name"): event for event in step.findall("events/event")}
    assert children["chemistry"].findtext("time/maxloc") == "1"
    assert float(children["diffusion"].findtext("mflops/value")) > 0 and "self" in children
    assert "chemistry" in [event.findtext("name") for event in root.findall("selftimertable/event")]


def test_xml_reads_back(nestprof, job, xml):
    ours, back = timers(nestprof, job), timers(nestprof, xml)
    for field in ("total", "min", "max", "max_rank", "calls"):
        assert back["chemistry"][field] == pytest.approx(ours["chemistry"][field], rel=1e-5)


def test_petscs_style_sheet_shows_the_xml(xml, require):
    sheet = petsc_file("share/petsc/xml/performance_xml2html.xsl")
    page = support.execute([require("xsltproc"), sheet, xml]).stdout
    assert "chemistry" in page and "MPI_Sendrecv" in page and "NaN" not in page


def test_petscs_flame_graph_script_reads_the_xml(nestprof, job, xml, require, tmp_path):
    require("lxml")
    script = petsc_file("lib/petsc/bin/xml2flamegraph.py")
    support.execute(["/usr/bin/python3", script, xml, tmp_path / "stacks"])
    stacks = dict(line.rsplit(" ", 1) for line in (tmp_path / "stacks").read_text().splitlines())
    expected = timers(nestprof, job)["chemistry"]["total"] * 1e6
    assert int(stacks["time step;chemistry"]) == pytest.approx(expected, abs=2)


def test_xml_is_well_formed_whatever_the_names(nestprof, tmp_path, require):
    names = b"a<b>&c;]]>\x01\xff;self"
    (tmp_path / "perf.txt").write_bytes(
        b"prog 1 1.0: 1000 cpu-clock:\n"
        + b"".join(b"\t1 %s (/p)\n" % name for name in names.split(b";"))
        + b"\n"
    )
    nestprof("convert", "perf.txt", "--to", "petsc-xml", "-o", "odd.xml", check=True)
    support.execute([require("xmllint"), "--noout", tmp_path / "odd.xml"])
    written = {name.text for name in ElementTree.parse(tmp_path / "odd.xml").iter("name")}
    assert {"a<b>&c", "self_"} <= written


def test_csv_keeps_each_rank(nestprof, job, tmp_path):
    nestprof("convert", job, "--to", "petsc-csv", "-o", "job.csv", check=True)
    header, *rows = csv.reader((tmp_path / "job.csv").read_text().splitlines())
    assert (len(header), header[-1], {len(row) for row in rows}) == (26, "2", {9})
    for rank in (0, 1):
        ours = nestprof.rows(job, "--metric", "time", "--rank", rank)
        back = nestprof.rows("job.csv", "--rank", rank)
        for name in ("diffusion", "MPI_Sendrecv"):
            for field in ("total", "calls", "flops"):
                assert back[name][field] == pytest.approx(ours[name][field])


def test_views_that_a_file_cannot_support_name_one_that_works(nestprof, job, xml):
    nestprof("convert", job, "--to", "petsc-csv", "-o", "job.csv", check=True)
    for words in (["tree", "job.csv"], ["callers", "job.csv", "MPI"], ["ranks", xml]):
        done = nestprof(*words)
        assert done.returncode == 2 and "`nestprof top`" in done.stderr
