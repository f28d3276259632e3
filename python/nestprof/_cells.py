"""The source of notebook cells, which has a file's name but is only in this process's memory."""

from __future__ import annotations

import contextlib
import linecache
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

# These names hold a hash of the text, so a cell is never shown for another session's.
_CELL = re.compile(r"<ipython-input-.*>|.*/ipykernel_\d+/\d+\.py")


def _cells() -> dict[str, list[str]]:
    # An entry that is yet to be loaded has one field.
    return {
        name: entry[2]
        for name, entry in linecache.cache.copy().items()
        if isinstance(entry, tuple) and len(entry) == 4 and _CELL.fullmatch(name)
    }


@contextlib.contextmanager
def cell_source_words() -> Iterator[list[str]]:
    """Options that let the command read this session's cells, until the block ends."""
    cells = {name: lines for name, lines in _cells().items() if not os.path.exists(name)}
    if not cells:
        yield []
        return
    with tempfile.TemporaryDirectory(prefix="nestprof-cells-") as folder:
        for name, lines in cells.items():
            # The whole path, so that a cell is never taken for another file of its name.
            path = Path(folder + os.path.normpath(f"/{name}"))
            with contextlib.suppress(OSError, ValueError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("".join(lines), encoding="utf-8")
                os.utime(path, (0, 0))  # not newer than the run: a changed cell gets a new name
        yield [f"--source-path={folder}"]
