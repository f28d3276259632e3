"""The package finds the command and the libraries, wherever it was put."""

import os
import re
import shutil
import sys

import offered
from python_package import notebook_python, printed_by
from support import BINARY, BUILD, ROOT, Nestprof, execute, require
from timers import Table

FLAME = offered.FIXTURES / "flame.nprof"
SLOW = 1800  # seconds
FINDS = "print(json.dumps(str(nestprof._installation.find('bin/nestprof'))))"
BARRIER = """
import nestprof
from mpi4py import MPI
with nestprof.timer("step"):
    MPI.COMM_WORLD.Barrier()
"""


def test_it_has_the_version_of_the_command(nestprof):
    version = printed_by(sys.executable, "print(json.dumps(nestprof.__version__))")
    assert nestprof("--version").stdout == f"nestprof {version}\n"
    assert (
        re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.M)[1] == version
    )


def test_a_copy_goes_by_the_path_and_else_says_what_is_missing(tmp_path):
    folder = tmp_path / "a/b/c/d"
    shutil.copytree(BUILD / "python/nestprof", folder / "nestprof")
    env = {"PYTHONPATH": folder, "PATH": BINARY.parent}
    assert printed_by(sys.executable, FINDS, env=env) == str(BINARY)
    source = f"import nestprof\nwith nestprof.timer('a'): nestprof.load('{FLAME}')"
    done = execute([sys.executable, "-c", source], env=env | {"PATH": tmp_path}, check=False)
    assert "Error: cannot find bin/nestprof and lib/libnestprof.so.1" in done.stderr


def test_pip_installs_the_command_and_the_libraries_too(tmp_path):
    """CMake's part is to install the build under test. test_release_builds.py builds anew."""
    prefix = tmp_path / "environment"
    venv = ["-m", "venv", "--without-pip", "--system-site-packages", prefix]
    execute([notebook_python(), *venv])
    python = prefix / "bin/python"
    pip = [python, "-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-cache-dir"]
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(reused NONE)\n"
        f'install(SCRIPT "{BUILD}/cmake_install.cmake")\n'
    )
    pip.append(f"--config-settings=cmake.source-dir={tmp_path}")
    execute([*pip, ROOT], env={"MAKEFLAGS": None}, timeout=SLOW)

    command, alone = prefix / "bin/nestprof", {"PYTHONPATH": None, "PATH": os.defpath}
    assert printed_by(python, FINDS, env=alone, cwd=tmp_path) == str(command)
    (typed,) = prefix.glob("lib/python3.12/site-packages/nestprof/py.typed")
    # Debian's Python has mpi4py.
    require("mpi4py")
    nestprof, env = Nestprof(tmp_path, command), alone | {"PYTHONPATH": typed.parent.parent}
    env |= {"OMPI_MCA_ess_singleton_isolated": 1}
    table = Table(nestprof, nestprof.record(sys.executable, "-c", BARRIER, env=env))
    assert table["step", "MPI_Barrier"]["calls"] == 1
