"""Checks that each layer of src/ includes only those beneath it, and folders form no circle."""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"

# A layer may include itself, these, and whatever these may include.
BENEATH: dict[str, list[str]] = {
    "layout": [],
    "planted": [],
    "preflight": ["layout"],
    "runtime": ["preflight", "planted"],
    "adapters": ["runtime"],
    "base": ["planted"],
    "names": ["base"],
    "model": ["base"],
    "symbols": ["model", "names"],
    "rundir": ["layout", "symbols"],
    "formats": ["symbols"],
    "analysis": ["model", "names"],
    "pack": ["rundir", "formats", "analysis"],
    "views": ["analysis"],
    "watcher": ["runtime", "base"],
    "launch": ["pack", "preflight", "watcher"],
    "cli": ["launch", "views"],
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def allowed(layer: str) -> set[str]:
    return {layer}.union(*map(allowed, BENEATH[layer]))


def includes(path: Path, sources: Path) -> Iterator[tuple[int, Path]]:
    """The line and the folder of each include that stays within the sources."""
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        folders = (path.parent, sources, *sources.glob("runtime/arch/*")) if match else ()
        for header in ((folder / match[1]).resolve() for folder in folders if match):
            if header.is_file() and header.is_relative_to(sources):
                yield number, header.parent.relative_to(sources)
                break


def circles(places: dict[Path, dict[Path, str]]) -> Iterator[str]:
    """`places` has, for each folder and each other that it includes, one line that does so."""
    while True:
        try:
            graphlib.TopologicalSorter(places).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            steps = list(zip(circle, circle[1:], strict=False))
            yield "folders include each other: " + "; ".join(
                f"{places[user][used]} includes {used}" for user, used in steps
            )
            del places[steps[0][0]][steps[0][1]]


def violations(sources: Path) -> Iterator[str]:
    places: dict[Path, dict[Path, str]] = defaultdict(dict)
    for path in sorted(sources.rglob("*.[chS]")):
        folder = path.parent.relative_to(sources)
        layer = path.relative_to(sources).parts[0]
        if layer not in BENEATH:
            yield f"{path}: {layer} is not a layer that {Path(__file__).name} knows"
            continue
        for number, target in includes(path, sources):
            if target.parts[0] not in allowed(layer):
                yield f"{path}:{number}: {layer} may not include {target.parts[0]}"
            elif target != folder:
                places[folder].setdefault(target, f"{path.relative_to(sources)}:{number}")
    yield from circles(places)


if __name__ == "__main__":
    sys.exit("\n".join(violations(SOURCES)) or None)
