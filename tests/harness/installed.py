"""Tries an installed nestprof as its user would: without privileges, and outside the checkout."""

import contextlib
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support import ROOT, execute
from timers import Table

VERSION = re.search(r"nestprof VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
NOBODY = 65534
SLOW = 1800  # seconds
# What a calling `make test`, or its user, must not pass on.
CLEAN = dict.fromkeys(["MAKEFLAGS", "MFLAGS", "MAKELEVEL", "BUILD", "CMAKE_FLAGS", "DESTDIR"])
CLEAN |= dict.fromkeys(["FC", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH"])
PYTHON_FOLDER = "lib/python3/dist-packages"


class User:
    """Runs commands in a home of its own, and returns what they print."""

    mpicc, mpirun = ["mpicc"], ["mpirun", "--oversubscribe"]

    def __init__(self, home, unprivileged=True):
        self.home = home
        self.identity = {}
        if unprivileged and os.geteuid() == 0:
            os.chown(home, NOBODY, NOBODY)
            self.identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def run(self, *command, cwd=".", **env):
        env = CLEAN | {"HOME": self.home, "PATH": "/usr/local/bin:" + os.defpath} | env
        env |= dict.fromkeys(["OMPI_MCA_orte_tmpdir_base", "PRTE_MCA_prte_tmpdir_base"], self.home)
        return execute(command, cwd=self.home / cwd, env=env, timeout=SLOW, **self.identity)

    def __call__(self, *command, **options):
        return self.run(*command, **options).stdout

    def build(self, *command, cwd):
        """For what prepares a job, which need not happen where the job runs."""
        return User.run(self, *command, cwd=cwd).stdout


@contextlib.contextmanager
def new_home():
    # Not in pytest's folder, which other users cannot enter.
    with tempfile.TemporaryDirectory(prefix="nestprof-release-", dir="/tmp") as home:
        yield Path(home)


def publish_working_tree(user):
    """The URL of a repository of the files as they are now, whether or not git knows them."""

    def generated(folder, names):
        at_top = ["build*", "node_modules", ".tools", ".git"] if Path(folder) == ROOT else []
        return shutil.ignore_patterns("__pycache__", ".*_cache", *at_top)(folder, names)

    shutil.copytree(ROOT, user.home / "origin", symlinks=True, ignore=generated)
    execute(["chown", "-R", "--reference", user.home, user.home / "origin"])
    user("git", "init", "-q", cwd="origin")
    user("git", "add", "-A", cwd="origin")
    author = ["-c", "user.name=A user", "-c", "user.email=user@example.org"]
    user("git", *author, "commit", "-qm", "The working tree", cwd="origin")
    return (user.home / "origin").as_uri()


def move(prefix):
    return prefix.rename(prefix.with_name(f"{prefix.name}-moved"))


def files_of(prefix):
    return {str(path.relative_to(prefix)) for path in prefix.rglob("*") if not path.is_dir()}


def pkg_config(prefix, *arguments):
    env = {"PKG_CONFIG_LIBDIR": prefix / "lib/pkgconfig"}
    return shlex.split(execute(["pkg-config", *arguments], env=env).stdout)


class Job:
    """A new folder in the user's home, and the command of one installation."""

    def __init__(self, user, prefix):
        self.user, self.command = user, prefix / "bin/nestprof"
        self.folder = Path(user.build("mktemp", "-d", user.home / "job XXXXXX", cwd=".")[:-1])

    def write(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o644)
        return name

    def __call__(self, *arguments, **env):
        return self.user(self.command, *arguments, cwd=self.folder, **env)

    def json(self, *arguments):
        return json.loads(self(*arguments, "--format", "json"))

    def rows(self, profile):
        return {row["name"]: row for row in self.json("top", profile, "-n", 0)["rows"]}


def assert_it_profiles_an_mpi_program(user, prefix):
    """Returns the job, whose profile is flame.nprof."""
    job = Job(user, prefix)
    example = (prefix / "share/doc/nestprof/examples/flame.c").read_text()
    source = job.write("flame.c", example.replace("STEPS = 400", "STEPS = 40"))
    flags = ["-O2", "-g", "-DUSE_MPI", *pkg_config(prefix, "--cflags", "--libs", "nestprof"), "-lm"]
    user.build(*user.mpicc, source, "-o", "flame", *flags, cwd=job.folder)
    # At the usual rate, ranks that share a core may take no sample in so short a function.
    user(*user.mpirun, "-n", 2, job.command, "run", "--rate", 2000, "./flame", cwd=job.folder)

    assert job.json("ranks", "flame.nprof")["late_rank"] == 1
    assert Table(job, "flame.nprof")["time step", "exchange", "MPI_Sendrecv"]["calls"] == 80
    pairs = job.json("messages", "flame.nprof")["pairs"]
    assert [(pair["messages"], pair["bytes"]) for pair in pairs] == [(40, 320)] * 2
    assert job.rows("flame.nprof")["react"]["total"] > 0
    job("html", "flame.nprof", "-o", "page.html")
    assert "chemistry" in (job.folder / "page.html").read_text()
    assert job("--version") == f"nestprof {VERSION}\n"
    return job


def assert_it_profiles_a_python_script(user, prefix, python=sys.executable):
    job = Job(user, prefix)
    text = (ROOT / "tests/project/programs/two_shares.py").read_text()
    env = {"PYTHONPATH": prefix / PYTHON_FOLDER, "PYTHONDONTWRITEBYTECODE": 1}
    command = [python, job.write("shares.py", text)]
    measured = json.loads(job("run", "-o", "shares.nprof", *command, **env))
    rows = job.rows("shares.nprof")
    for name in ("light", "heavy"):
        assert rows[name]["total"] == pytest.approx(measured[name], rel=0.1, abs=0.05)
    assert Table(job, "shares.nprof")["share"]["calls"] == 2
