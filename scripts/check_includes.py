"""Checks that each folder of src/ includes only the layers beneath it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"

# A layer may include itself, these, and whatever these may include.
BENEATH: dict[str, list[str]] = {
    "layout": [],
    "preflight": ["layout"],
    "runtime": ["preflight"],
    "adapters": ["runtime"],
    "base": [],
    "model": ["base"],
    "symbols": ["model"],
    "formats": ["model", "layout", "symbols"],
    "analysis": ["model"],
    "views": ["analysis"],
    "cli": ["formats", "views", "preflight"],
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def allowed(layer: str) -> set[str]:
    return {layer}.union(*map(allowed, BENEATH[layer]))


def layer_of(header: str, includer: Path, sources: Path) -> str | None:
    """The layer that an include reaches, or None for a header from outside."""
    for folder in (includer.parent, sources):
        path = (folder / header).resolve()
        if path.is_file() and path.is_relative_to(sources):
            return path.relative_to(sources).parts[0]
    return None


def violations(sources: Path) -> Iterator[str]:
    for path in sorted(sources.rglob("*.[chS]")):
        layer = path.relative_to(sources).parts[0]
        if layer not in BENEATH:
            yield f"{path}: {layer} is not a layer that {Path(__file__).name} knows"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            target = layer_of(match[1], path, sources) if match else None
            if target and target not in allowed(layer):
                yield f"{path}:{number}: {layer} may not include {target}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(SOURCES)) or None)
