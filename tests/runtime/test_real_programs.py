"""Programs as distributions ship them, and nestprof as a user installs it."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from support import BUILD, PROGRAMS, Nestprof, execute, require

NOBODY = 65534


def paths(tree):
    """Yields each row of a tree with the names of its callers, outermost first."""
    callers = []
    for row in tree["rows"]:
        del callers[row["depth"] :]
        yield row, tuple(callers)
        callers.append(row["name"])


@pytest.fixture(scope="module")
def lammps(module_nestprof):
    command = [require("lmp"), "-in", PROGRAMS / "melt.lammps", "-log", "none"]
    return module_nestprof.record(*command, env={"OMP_NUM_THREADS": 1})


def test_lammps_stacks_are_whole(nestprof, lammps):
    info = nestprof.json("info", lammps)
    assert info["complete"]
    assert info["samples"] >= 100
    assert info["whole_stacks"] >= 0.995


def test_lammps_spends_its_time_on_pair_forces(nestprof, lammps):
    top = nestprof.json("top", lammps)
    hottest = top["rows"][0]
    assert hottest["name"] == "LAMMPS_NS::PairLJCut::compute"
    assert hottest["module"].startswith("liblammps")
    assert hottest["self"] > 0.5 * top["total"]


def test_lammps_pair_forces_have_their_real_callers(nestprof, lammps):
    tree = nestprof.json("tree", lammps, "--threshold", 0)
    _, callers = max(paths(tree), key=lambda path: path[0]["self"])
    expected = ["Input::file", "Input::execute_command", "Run::command", "Verlet::run"]
    assert callers[-4:] == tuple(f"LAMMPS_NS::{name}" for name in expected)


def test_lammps_computes_the_same_when_profiled(lammps, tmp_path):
    command = ["lmp", "-in", PROGRAMS / "melt.lammps", "-log", "none"]
    alone = execute(command, cwd=tmp_path, env={"OMP_NUM_THREADS": 1})
    thermodynamics = re.compile(r"^ *Step .*?(?=^Loop time)", re.MULTILINE | re.DOTALL)
    assert thermodynamics.search(lammps.stdout)[0] == thermodynamics.search(alone.stdout)[0]
    assert lammps.stderr == alone.stderr


@pytest.fixture(scope="module")
def dgemm(build_program):
    flags = execute(["pkg-config", "--cflags", "--libs", require("openblas")]).stdout
    return build_program("dgemm_callers.c", f"-fno-optimize-sibling-calls {flags}")


def test_dgemm_stacks_are_whole_and_reach_the_right_caller(nestprof, dgemm):
    recording = nestprof.record(dgemm, env={"OPENBLAS_NUM_THREADS": 1})
    assert nestprof.json("info", recording)["whole_stacks"] >= 0.95

    tree = nestprof.json("tree", recording, "--threshold", 0)
    in_dgemm = {
        callers[-3:]: row["total"] for row, callers in paths(tree) if row["name"] == "cblas_dgemm"
    }
    measured = dict(map(str.split, recording.stdout.splitlines()))
    expected = {("main", name, "multiply_for"): float(time) for name, time in measured.items()}
    assert in_dgemm == pytest.approx(expected, rel=0.05)


def test_dgemm_stacks_are_whole_on_its_own_threads(nestprof, dgemm):
    recording = nestprof.record(dgemm, env={"OPENBLAS_NUM_THREADS": 2})
    assert nestprof.json("info", recording)["whole_stacks"] >= 0.95


@pytest.fixture
def public_folder():
    """A folder that any user can reach and write, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


@pytest.mark.parametrize("rate", [250, 1000])
def test_an_ordinary_user_profiles_with_a_moved_installation(build_program, public_folder, rate):
    execute(["cmake", "--install", BUILD, "--prefix", public_folder / "installed"], umask=0o022)
    moved = (public_folder / "installed").rename(public_folder / "moved")
    nestprof = Nestprof(public_folder, moved / "bin" / "nestprof")
    program = shutil.copy(build_program("ordinary_user.c"), public_folder)
    os.chmod(program, 0o755)
    as_user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}

    recording = nestprof.record(program, options=["--rate", rate], **as_user)

    user, seconds = recording.stdout.split()
    assert int(user) == recording.path.stat().st_uid != 0
    hottest = nestprof.json("top", recording, **as_user)["rows"][0]
    assert hottest["name"] == "work"
    assert hottest["total"] == pytest.approx(float(seconds), rel=0.15)  # test_sampler.py is exact
