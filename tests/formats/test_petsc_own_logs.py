"""The logs that real PETSc writes on several ranks, against what its script says of itself."""

import ast
import re
from xml.etree import ElementTree

import pytest

import conda_forge
from support import PROGRAMS, ROOT, execute, require

SEED = (ROOT / "tests" / "fuzz" / "seeds" / "petsc-detail" / "script").read_text()


@pytest.fixture(scope="module", params=["debian", "conda-forge"])
def logs(request, build_program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    if request.param == "debian":
        flags = execute(["pkg-config", "--cflags", "--libs", require("petsc")]).stdout.split()
        launcher = require("mpirun.openmpi")
        program = [build_program("petsc_heat.c", [*flags, "-lm"], "mpicc"), "-n", 8]
    else:
        packages = ("python=3.12", "openmpi", "mpi4py", "petsc4py", "petsc=*=real*")
        programs = conda_forge.environment("openmpi", *packages) / "bin"
        launcher, program = programs / "mpirun", [programs / "python", PROGRAMS / "python_mpi.py"]
    for options in (":detail:ascii_info_detail", ":text -log_view_memory", ":xml:ascii_xml"):
        execute(
            [launcher, "--oversubscribe", "-n", 2, *program],
            cwd=folder,
            env={"PETSC_OPTIONS": f"-log_view {options}"},
        )
    return folder


def entries(logs, rank):
    rows = re.findall(
        rf'Stages\["(.*)"\]\["(.*)"\]\[{rank}\] = (.*)', (logs / "detail").read_text()
    )
    return {(stage, event.strip()): ast.literal_eval(values) for stage, event, values in rows}


@pytest.mark.parametrize("rank", [0, 1])
def test_the_script_gives_each_rank(nestprof, logs, rank):
    top = nestprof.json("top", logs / "detail", "--by", "timer", "--rank", rank, "-n", 0)
    read = {
        (row["stage"], row["name"]) if row["stage"] else (row["name"], "summary"): (
            row["calls"],
            row["total"],
            row["flops"],
        )
        for row in top["rows"]
    }
    assert len(read) > 10 and top["warnings"] == []
    assert read == {
        key: (values.get("count"), values["time"], values["flop"])
        for key, values in entries(logs, rank).items()
        if values["time"] or values.get("count")
    }
    whole = re.search(rf"LocalTimes\[{rank}\] = (.*)", (logs / "detail").read_text())
    assert top["total"] == float(whole[1])


def test_the_text_log_has_the_calls_of_the_script(nestprof, logs):
    top = nestprof.json("top", logs / "text", "-n", 0)
    first, second = entries(logs, 0), entries(logs, 1)
    most = {key: max(first[key].get("count", 0), second[key].get("count", 0)) for key in first}
    assert {(row["stage"], row["name"]): row["calls"] for row in top["rows"]} == {
        key: count for key, count in most.items() if count
    }
    assert top["warnings"] == []
    resident = nestprof.json("top", logs / "text", "--metric", "resident", "-n", 0)["rows"]
    assert all(row["total"] is not None for row in resident)


def test_the_xml_has_petscs_mean(nestprof, logs):
    mean = ElementTree.parse(logs / "xml").findtext("petscroot/globalperformance/time/average")
    assert nestprof.json("timers", logs / "xml")["total"] == pytest.approx(float(mean), abs=2e-6)


def test_the_longest_rank_is_not_the_mean(nestprof, tmp_path):
    (tmp_path / "first.xml").write_text(
        "<root><petscroot><nprocesses>2</nprocesses><globalperformance><time><max>10</max>"
        "<maxrank>1</maxrank><ratio>5</ratio><average>6</average></time></globalperformance>"
        "<timertree><totaltime>10</totaltime><event><name>work</name><time><value>50</value>"
        "</time></event></timertree></petscroot></root>\n"
    )
    nestprof("convert", "first.xml", "--to", "petsc-xml", "-o", "second.xml", check=True)
    time = ElementTree.parse(tmp_path / "second.xml").find("petscroot/globalperformance/time")
    assert [float(figure.text) for figure in time] == [10, 1, 5, 6]
    for name in ("first.xml", "second.xml"):
        timers = nestprof.json("timers", name)
        assert (timers["total"], [row["total"] for row in timers["rows"]]) == (6, [5, 1])
        assert "6.00 s (mean over 2 ranks)" in nestprof("top", name).stdout
        top = nestprof.json("top", name)
        assert top["total"] == 10 and "longest rank" in top["warnings"][0]


def test_the_script_is_not_run(nestprof, tmp_path):
    name = 'a "b"[0] {c}'
    script = SEED.replace("Level 2", name).replace("Stages = {}", "open('ran', 'w')")
    (tmp_path / "log.py").write_text(script)
    assert nestprof.rows("log.py", "--stat", "max")[name]["calls"] == 300
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("cut", [10, 150, 200])
def test_a_rank_whose_rows_are_cut_is_left_out(nestprof, tmp_path, cut):
    (tmp_path / "log.py").write_text(SEED[:-cut])
    top = nestprof.json("top", "log.py")
    assert top["rows"][0]["total"] == 1.5 and "cut short" in top["warnings"][0]


def test_an_older_csv_has_no_counts(nestprof, tmp_path):
    (tmp_path / "log.csv").write_text(
        "Stage Name,Event Name,Rank,Time,Num Messages,Message Length,Num Reductions,FLOP,1\n"
        "Main Stage,summary,0,4.5,0.,0.,0.,9.\n"
        "Main Stage,Unused,0,0.,0.,0.,0.,0.\n"
        "Main Stage,Plain,0,1.5,0.,0.,0.,2.\n"
        "Main Stage,Sized,0,2.5,0.,0.,0.,7." + ",0." * 16 + "\n"
    )
    rows = nestprof.rows("log.csv")
    assert {name: (row["total"], row["calls"], row["flops"]) for name, row in rows.items()} == {
        "Plain": (1.5, None, 2),
        "Sized": (2.5, None, 7),
    }
