"""Finds the command and the library that came with this package, and runs the command."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Container, Sequence
from pathlib import Path

from ._errors import Error

COMMAND = "bin/nestprof"
LIBRARY = "lib/libnestprof.so.1"

_PACKAGE = Path(__file__).resolve().parent
# PREFIX/nestprof after pip's --target, BUILD/python/nestprof, and PREFIX/lib/*/*-packages/nestprof.
_LEVELS_BELOW_PREFIX = (1, 2, 4)


def find(part: str) -> Path:
    """COMMAND or LIBRARY. A package that was copied elsewhere goes by the command on PATH."""
    folders = [_PACKAGE, *_PACKAGE.parents]
    prefixes = [folders[level] for level in _LEVELS_BELOW_PREFIX if level < len(folders)]
    if on_path := shutil.which("nestprof"):
        prefixes.append(Path(on_path).resolve().parent.parent)
    for prefix in prefixes:
        if (prefix / COMMAND).is_file() and (prefix / LIBRARY).is_file():
            return prefix / part
    raise Error(
        f"cannot find {COMMAND} and {LIBRARY}, which belong with {_PACKAGE}. "
        "Add the bin directory of nestprof's installation to PATH"
    )


def run(words: Sequence[str], good: Container[int] = (0,)) -> subprocess.CompletedProcess[str]:
    """Runs the command. Any other status than the good ones raises its message."""
    command = find(COMMAND)
    try:
        done = subprocess.run(
            [str(command), *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise Error(f"cannot run {command}: {error.strerror}") from error
    if done.returncode not in good:
        raise failure(done)
    return done


def failure(done: subprocess.CompletedProcess[str]) -> Error:
    said = "\n".join(line.removeprefix("nestprof: ") for line in done.stderr.splitlines())
    return Error(said or f"nestprof {done.args[1]} ended with status {done.returncode}")
