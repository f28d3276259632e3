"""The Pythons that tests run: Debian's, and others from conda-forge."""

import sys
from pathlib import Path

from conda_forge import environment

DEBIAN = "debian"  # static and stripped
OLDEST, NEWEST, FREE_THREADED = "3.9", "3.15", "3.14t"
USUAL = [OLDEST, DEBIAN, NEWEST, FREE_THREADED]
ALL = [*USUAL, "3.10", "3.11", "3.12", "3.13", "3.13t", "3.14"]


def python(version):
    """The path of one of ALL, or of another version such as "3.8"."""
    if version == DEBIAN:
        return Path(sys.executable)
    number = version.removesuffix("t")
    build = f"=*_cp{version.replace('.', '')}" if int(number.split(".")[1]) >= 13 else ""
    return environment(f"python{version}", f"python={number}.*{build}") / "bin" / "python"


def parametrize(metafunc):
    """A test that takes `each_python` runs with the USUAL ones, and in a soak with ALL."""
    if "each_python" in metafunc.fixturenames:
        versions = ALL if metafunc.config.getoption("soak") else USUAL
        metafunc.parametrize("each_python", versions, indirect=True)
