"""Profiles as rows. The command computes every number, and this only reads its JSON."""

from __future__ import annotations

import importlib
import json
import os
import subprocess
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Union

from . import _installation
from ._cells import cell_source_words
from ._errors import Error, ProfileNotFoundError, ProfileWarning
from ._options import option_words

AnyPath = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]

_TRIPPED = 1  # the status of `diff --fail-over`


def absolute(path: AnyPath) -> Path:
    """Such a path outlasts a change of directory, and cannot be taken for an option."""
    return Path(os.fsdecode(path)).absolute()


class Rows(list[dict[str, Any]]):
    """The rows of a view.

    `document` is the whole of its JSON, with totals and warnings. `tripped` is whether the change
    was over the `fail_over` of a diff.
    """

    def __init__(
        self, rows: Iterable[dict[str, Any]], document: dict[str, Any], tripped: bool = False
    ) -> None:
        super().__init__(rows)
        self.document = document
        self.tripped = tripped

    def to_pandas(self) -> Any:
        """A pandas.DataFrame with a column for each field. Only this needs pandas."""
        return importlib.import_module("pandas").DataFrame(list(self))


class Profile:
    """One or more files, from load().

    Each method is the command of that name, with its options as keywords: `no_inline=True` is
    `--no-inline`. The files are read at each call, so a running job shows its present state.
    """

    def __init__(self, paths: Iterable[AnyPath], options: Mapping[str, object]) -> None:
        self.paths = tuple(map(absolute, paths))
        self._options = dict(options)
        self._warned: set[str] = set()

    def __repr__(self) -> str:
        return f"<nestprof.Profile of {', '.join(map(str, self.paths))}>"

    def _words(self, options: Mapping[str, object]) -> list[str]:
        return [*option_words({**self._options, **options}), *map(str, self.paths)]

    def _run(
        self,
        command: str,
        options: Mapping[str, object],
        more: Sequence[str],
        good: tuple[int, ...] = (0,),
    ) -> subprocess.CompletedProcess[str]:
        words = self._words(options)
        shows_source = command == "lines" or (command == "html" and "--source" in words)
        if not shows_source:
            return _installation.run([command, *words, *more], good=good)
        with cell_source_words() as cells:
            return _installation.run([command, *words, *cells, *more], good=good)

    def _rows(
        self,
        view: str,
        options: Mapping[str, object],
        more: Sequence[str] = (),
        field: str | None = "rows",
    ) -> Rows:
        done = self._run(view, options, ["--format=json", *more], good=(0, _TRIPPED))
        try:
            document = json.loads(done.stdout)
        except ValueError:
            # A program that ignores SIGCHLD is told that every child succeeded.
            raise _installation.failure(done) from None
        for warning in document["warnings"]:
            if warning not in self._warned:
                self._warned.add(warning)
                warnings.warn(warning, ProfileWarning, stacklevel=3)
        rows = (document.get(field) or []) if field else [document]
        return Rows(rows, document, done.returncode == _TRIPPED)

    def _write(self, command: str, output: AnyPath, options: Mapping[str, object]) -> Path:
        path = absolute(output)
        done = self._run(command, options, [f"--output={path}"])
        if not path.exists():
            raise _installation.failure(done)
        return path

    def report(self, **options: object) -> Rows:
        """What to look at first. Its `document` has the budget and the diagnoses."""
        return self._rows("report", options)

    def top(self, **options: object) -> Rows:
        """The functions or timers that cost most."""
        return self._rows("top", options)

    def tree(self, **options: object) -> Rows:
        """The call paths, each row with its `depth`."""
        return self._rows("tree", options)

    def timers(self, **options: object) -> Rows:
        """The nested timers, each row with its `depth`."""
        return self._rows("timers", options)

    def callers(self, pattern: str, **options: object) -> Rows:
        """The callers and callees of the functions that match a regular expression."""
        return self._rows("callers", options, ["--", pattern])

    def lines(self, pattern: str, **options: object) -> Rows:
        """The source lines of the functions that match a regular expression."""
        return self._rows("lines", options, ["--", pattern])

    def ranks(self, **options: object) -> Rows:
        """A row for each rank. Its `document` says which is late, and why."""
        return self._rows("ranks", options, field="ranks")

    def waits(self, **options: object) -> Rows:
        """What the program waits for."""
        return self._rows("waits", options)

    def threads(self, **options: object) -> Rows:
        """The parallel regions and serial sections."""
        return self._rows("threads", options)

    def io(self, **options: object) -> Rows:
        """The files that cost time."""
        return self._rows("io", options)

    def memory(self, **options: object) -> Rows:
        """Who holds the heap at its peak. Its `document` has the peak, and the whole job's."""
        return self._rows("memory", options)

    def messages(self, **options: object) -> Rows:
        """A row for each pair of ranks. Its `document` has the sizes, and who waits for whom."""
        return self._rows("messages", options, field="pairs")

    def timeline(self, **options: object) -> Rows:
        """The bins of the time axis. Its `document` has the phases and the changes."""
        return self._rows("timeline", options, field="bins")

    def stacks(self, **options: object) -> Rows:
        """Where the threads of a running or killed job are, in groups of equal stacks."""
        return self._rows("stacks", options, field="groups")

    def info(self, **options: object) -> Rows:
        """One row, which describes the run."""
        return self._rows("info", options, field=None)

    def diff(self, new: Profile | AnyPath, *more: Profile | AnyPath, **options: object) -> Rows:
        """What changed from this profile to the new. Each file is one run."""
        return self._rows("diff", options, ["--vs", *_files_of([new, *more])])

    def scale(self, *others: Profile | AnyPath, **options: object) -> Rows:
        """What does not scale, over this profile's files and the others. Each file is one run."""
        return self._rows("scale", options, _files_of(others))

    def html(self, output: AnyPath, **options: object) -> Path:
        """Writes the page with every view."""
        return self._write("html", output, options)

    def flame(self, output: AnyPath, **options: object) -> Path:
        """Writes a flame graph as SVG."""
        return self._write("flame", output, options)

    def graph(self, output: AnyPath, **options: object) -> Path:
        """Writes the call graph, in the format that the file's name says."""
        return self._write("graph", output, options)

    def convert(self, output: AnyPath, **options: object) -> Path:
        """Writes the same data for another tool."""
        return self._write("convert", output, options)

    def text(self, view: str = "report", *operands: str, **options: object) -> str:
        """A view as the command prints it."""
        if view not in _PRINTED:
            raise Error(f"there is no view {view!r}. The views are {', '.join(_PRINTED)}")
        return self._run(view, options, ["--", *operands]).stdout


_PRINTED = (
    *("report", "top", "tree", "timers", "callers", "lines", "ranks", "waits", "threads", "io"),
    *("memory", "timeline", "messages", "stacks", "diff", "scale", "info"),
)


def _files_of(profiles: Iterable[Profile | AnyPath]) -> list[str]:
    groups = (each.paths if isinstance(each, Profile) else [absolute(each)] for each in profiles)
    return [str(path) for group in groups for path in group]


def load(path: AnyPath, *more: AnyPath, **options: object) -> Profile:
    """Opens any file or run directory that nestprof reads. Several are added up.

    The options, such as `as_ranks`, `binary` and `search_path`, hold for every view.
    """
    profile = Profile([path, *more], options)
    # One at a time, since runs that are only to be compared need not add up.
    for each in profile.paths:
        try:
            _installation.run(["info", *option_words(options), str(each)])
        except Error as error:
            if each.exists() or os.path.exists(f"{each}.d"):
                raise
            raise ProfileNotFoundError(str(error)) from None
    return profile
