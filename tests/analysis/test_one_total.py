"""A function has one total in every view, and a rate needs the time of its transfer."""

import json
import re
import xml.etree.ElementTree as ET

import pytest

import support
from made_walls import Thread, made_wall
from mpi_jobs import LAUNCHERS, on_two_ranks

LINK = [f"-L{support.RUNTIME.parent}", f"-Wl,-rpath,{support.RUNTIME.parent}", "-lnestprof"]
SUMMED = r"\[(lib|ld-|mca_|pmix_|mpi_phases|\[vdso)"  # the nameless functions of a module


@pytest.fixture(scope="module", params=LAUNCHERS)
def program(request, build_program):
    return request.param, build_program("mpi_phases.c", LINK, f"mpicc.{request.param}")


@pytest.fixture(scope="module")
def waiting(module_nestprof, program):
    return on_two_ranks(module_nestprof, *program)


@pytest.fixture(scope="module")
def sending(module_nestprof, program):
    return on_two_ranks(module_nestprof, *program, "send")


def page_data(nestprof, profile, *options):
    page = nestprof("html", profile, *options, "-o", "-", check=True).stdout
    return json.loads(re.search(r'id="profile-data">(.*?)</script>', page, re.DOTALL)[1])


def test_the_report_has_the_totals_of_top(nestprof, waiting):
    top = nestprof.json("top", waiting)["rows"]
    report = nestprof.json("report", waiting)
    rows = {row["name"]: row for row in report["rows"]}
    # The report sums nameless functions by library.
    assert sorted(
        (row["name"], row["total"]) for row in report["rows"] if not re.match(SUMMED, row["name"])
    ) == sorted((row["name"], row["total"]) for row in top if "+0x" not in row["name"])
    call = rows["MPI_Allreduce"]
    assert call["kind"] == "mpi"
    assert call["self"] == pytest.approx(call["total"])
    assert 0 < call["total"] < rows["solve"]["total"]
    assert sum(row["self"] for row in report["rows"]) == pytest.approx(report["total"])


def test_the_outline_has_mpi_under_its_callers(nestprof, waiting):
    options = ("--rank", 0, "--under", "^solve$")
    top = nestprof.rows(waiting, *options)
    outline = nestprof.json("report", waiting, *options)["outline"]
    assert outline[0]["total"] == pytest.approx(top["solve"]["total"], rel=0.15)
    tree = nestprof.json("tree", waiting, *options)["rows"]
    matches = nestprof.json("callers", waiting, ".", *options)["rows"]
    # These lie on one path each; libc's functions may be on several.
    on_one_path = {"solve", "work", "exchange", "MPI_Allreduce"}
    for row in outline + tree + [row for row in matches if row["relation"] == "match"]:
        if row["name"] in on_one_path:
            assert row["total"] == pytest.approx(top[row["name"]]["total"])
    (place,) = [i for i, row in enumerate(outline) if row["name"] == "MPI_Allreduce"]
    assert outline[place]["depth"] > 0
    assert all(row["depth"] <= outline[place]["depth"] for row in outline[place : place + 2])


def test_a_call_of_mpi_that_takes_nearly_all_keeps_its_caller(nestprof):
    seconds = {"main > solve > exchange > libmpi.so:MPI_Allreduce": 9, "main > solve > work": 1}
    profile = made_wall(nestprof.directory / "p.nprof", Thread(seconds))
    outline = [(row["name"], row["depth"]) for row in nestprof.json("report", profile)["outline"]]
    assert outline == [("exchange", 0), ("MPI_Allreduce", 1), ("work", 0)]


def test_the_pages_hot_spots_are_among_its_functions(nestprof, waiting):
    data = page_data(nestprof, waiting)
    functions = {row["id"]: row for row in data["functions"]}
    assert "MPI_Allreduce" in [row["name"] for row in data["hottest"]]
    for row in data["hottest"]:
        if not re.match(SUMMED, row["name"]):
            function = functions[row["id"]]
            assert (row["name"], row["total"]) == (function["name"], function["total"])
            assert row["kind"] != "mpi" or (row["waits"] and row["self"] == function["self"])
    assert all(row["id"] in functions for row in data["ranks"]["heat"]["rows"])


def test_the_graph_names_the_mpi_call(nestprof, waiting):
    assert "MPI_Allreduce" in nestprof("graph", waiting, "-o", "-", check=True).stdout


STARTING = {"MPI_Isend", "MPI_Iallreduce", "post"}
RATED = {"halo", "MPI_Sendrecv", "MPI_Allreduce"}


def test_text_gives_no_rate_to_what_only_starts_a_transfer(nestprof, sending):
    table = nestprof("timers", sending, "--threshold", 0, "--format", "markdown", check=True).stdout
    lines = [line.split("|")[1:-1] for line in table[table.index("Total time") :].splitlines()]
    titles, _, *rows = [[cell.strip() for cell in line] for line in lines if line]
    rated = {
        re.search(r"\w+$", row[-1].replace("\\", "").rstrip("`]"))[0]
        for row in rows
        if row[titles.index("MiB/s")] or row[titles.index("reduct/s")]
    }
    assert rated == RATED


def test_the_page_knows_what_only_starts_a_transfer(nestprof, sending):
    timers = page_data(nestprof, sending, "--threshold", 0)["timers"]
    rate = [column["key"] for column in timers["rows_columns"]].index("byte_rate")
    rated = {row["name"] for row in timers["rows"] if row["figures"][rate]}
    assert rated == RATED


def test_petsc_xml_gives_no_rate_to_what_only_starts_a_transfer(nestprof, sending, tmp_path):
    path = tmp_path / "log.xml"
    nestprof("convert", sending, "--to", "petsc-xml", "--threshold", 0, "-o", path, check=True)
    events = ET.parse(path).findall(".//timertree//event")
    assert {event.findtext("name") for event in events} >= STARTING
    assert {
        event.findtext("name")
        for event in events
        if event.find("mbps") is not None or event.find("nreductsps") is not None
    } == RATED
