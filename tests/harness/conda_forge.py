"""Environments from conda-forge, each made in .tools/envs/ by the first test that needs it."""

import fcntl
import shutil

from support import ROOT, execute, require

ENVIRONMENTS = ROOT / ".tools" / "envs"
SLOW = 900  # seconds


def environment(name, *packages):
    """Returns its prefix. One that is half made, or has other packages, is made again."""
    prefix, wanted = ENVIRONMENTS / name, " ".join(packages)
    receipt = prefix / "packages.txt"
    ENVIRONMENTS.mkdir(parents=True, exist_ok=True)
    with (ENVIRONMENTS / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # against the other workers of pytest-xdist
        if not (receipt.exists() and receipt.read_text() == wanted):
            shutil.rmtree(prefix, ignore_errors=True)
            create = [require("micromamba"), "create", "--yes", "--prefix", prefix]
            execute([*create, "--channel", "conda-forge", *packages], timeout=SLOW)
            receipt.write_text(wanted)
    return prefix.resolve()
