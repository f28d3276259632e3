"""Timers for Python programs, recording inside a running process, and profiles as rows.

Example:
    with nestprof.record("solve.nprof"), nestprof.timer("solve"):
        solve()
    nestprof.load("solve.nprof").top(under="solve").to_pandas()
"""

from ._errors import Error, ProfileNotFoundError, ProfileWarning
from ._magic import load_ipython_extension
from ._profile import Profile, Rows, load
from ._recording import Recording, record
from ._timers import Timer, add_flops, count, label, stage, start, stop, timer

__version__ = "1.1.0"
__all__ = [
    "Error",
    "Profile",
    "ProfileNotFoundError",
    "ProfileWarning",
    "Recording",
    "Rows",
    "Timer",
    "add_flops",
    "count",
    "label",
    "load",
    "load_ipython_extension",
    "record",
    "stage",
    "start",
    "stop",
    "timer",
]
