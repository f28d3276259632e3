"""What the whole-command tests share. The fixtures on top of it are in ../conftest.py."""

import contextlib
import importlib.util
import json
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("NESTPROF_BUILD", ROOT / "build")).resolve()
BINARY = BUILD / "bin" / "nestprof"
RUNTIME = BUILD / "lib" / "libnestprof.so"
TIMEOUT = 120  # seconds; only there to end a hang
emulator = None  # under --emulate, what takes every command: see emulation.py


def missing(what):
    """Skips the test, or fails it under CI, where everything must be installed."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not installed", pytrace=False)
    pytest.skip(f"{what} is not installed")


def require(name):
    """Needs a program, an absolute path, a pkg-config package or a Python module.

    Returns the path of a program, else the name.
    """
    if program := shutil.which(name):
        return program
    if os.path.isabs(name):
        found = os.path.exists(name)
    else:
        found = execute(["pkg-config", "--exists", name], check=False).returncode == 0 or (
            name.isidentifier() and importlib.util.find_spec(name) is not None
        )
    if not found:
        missing(name)
    return name


def execute(command, **options):
    """Runs a command: see execute_here."""
    return (emulator or execute_here)(as_words(command), **options)


def as_words(command):
    return [os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in command]


def execute_here(
    command, *, check=True, env=None, input=None, timeout=TIMEOUT, text=True, **options
):
    """Runs a command and returns the completed process, with its output captured.

    `env` adds to the environment, and a value of None removes a variable. Other options are those
    of subprocess.Popen. On a timeout the command's whole process group is ended.
    """
    command = as_words(command)
    merged = {**os.environ, **(env or {})}
    defaults = {
        "stdin": subprocess.DEVNULL if input is None else subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "env": {name: str(value) for name, value in merged.items() if value is not None},
        "errors": "backslashreplace" if text else None,
    }
    with subprocess.Popen(command, start_new_session=True, **defaults | options) as process:
        try:
            stdout, stderr = process.communicate(input, timeout)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    if check:
        assert process.returncode == 0, f"{command} exited with {process.returncode}:\n{stderr}"
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


@dataclass
class Recording:
    """A profile and what its program printed. Usable wherever the profile's path is."""

    path: Path
    stdout: str
    stderr: str
    returncode: int

    def __fspath__(self):
        return str(self.path)


class Nestprof:
    """The command under test, run in one directory. Options are those of execute()."""

    def __init__(self, directory, binary=BINARY):
        self.directory = directory
        self.binary = binary
        self._recordings = 0

    def __call__(self, *arguments, check=False, **options):
        """Runs nestprof and returns the completed process, whatever its status."""
        options.setdefault("cwd", self.directory)
        return execute([self.binary, *arguments], check=check, **options)

    def json(self, *arguments, **options):
        """Runs a view that must succeed and returns its parsed `--format json`."""
        return json.loads(self(*arguments, "--format", "json", check=True, **options).stdout)

    def rows(self, profile, *arguments):
        """Every row of `top`, by name."""
        return {row["name"]: row for row in self.json("top", profile, "-n", 0, *arguments)["rows"]}

    def warnings(self, profile):
        """All warnings of `info`, as one text."""
        return " ".join(self.json("info", profile)["warnings"])

    def record(self, *command, options=(), check=True, **execute_options):
        """Records a command with `run -q OPTIONS`. It must succeed unless check is False."""
        self._recordings += 1
        path = self.directory / f"recording{self._recordings}.nprof"
        done = self(
            "run", "-q", "-o", path, *options, "--", *command, check=check, **execute_options
        )
        return Recording(path, done.stdout, done.stderr, done.returncode)


class ProgramBuilder:
    """Compiles test programs, each distinct build once."""

    COMPILERS = {".c": "gcc", ".S": "gcc", ".cc": "g++", ".cpp": "g++", ".f90": "gfortran"}

    def __init__(self, directory):
        self._directory = directory
        self._built = {}

    def __call__(self, source, flags=(), compiler=None, *, shared=False, name=None):
        """Builds `source` (a path, or a file in a `programs` folder) and returns the output's path.

        `flags`, a list or a string, follow `-O2 -g -pthread` and the source, so they may override
        those and name libraries. The output is shared between tests: copy it before changing it.
        """
        if not Path(source).is_absolute():
            (source,) = ROOT.glob(f"tests/**/programs/{source}")
        source = Path(source)
        flags = tuple(flags.split() if isinstance(flags, str) else map(str, flags))
        compiler = require(compiler or self.COMPILERS[source.suffix])
        name = name or (f"lib{source.stem}.so" if shared else source.stem)
        kind = ("-shared", "-fPIC") if shared else ()
        includes = (f"-I{PROGRAMS}", f"-I{ROOT / 'include'}")
        command = (compiler, "-O2", "-g", "-pthread", *kind, *includes, source, *flags, "-o", name)
        if command not in self._built:
            folder = self._directory / str(len(self._built))
            folder.mkdir(exist_ok=True)
            execute(command, cwd=folder)
            self._built[command] = folder / name
        return self._built[command]
