"""The runtime, libnestprof, as the process has it."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from typing import TYPE_CHECKING

from . import _installation
from ._errors import Error

if TYPE_CHECKING:
    from ._timers import Timer


class OpenTimers(threading.local):
    """The timers that Python code has open on a thread, outermost first."""

    def __init__(self) -> None:
        self.timers: list[Timer] = []


class Session:
    """The functions of nestprof.h while the process is recorded, and the timers open since then."""

    def __init__(self, library: ctypes.PyDLL) -> None:
        self.open = OpenTimers()
        for name in ("begin", "end", "stage_push", "stage_pop", "add_flops", "count", "label"):
            getattr(library, f"nestprof_{name}").restype = None
        # Without argtypes, which would double the cost of a call.
        self.begin = library.nestprof_begin
        self.end = library.nestprof_end
        self.stage_push = library.nestprof_stage_push
        self.stage_pop = library.nestprof_stage_pop
        self.continue_call = library.nestprof_private_continue_call
        self.add_flops = library.nestprof_add_flops
        self.count = library.nestprof_count
        self.label = library.nestprof_label
        self.start = library.nestprof_start
        self.stop = library.nestprof_stop

    def suspend(self, level: int) -> list[Timer]:
        """Ends this thread's timers from that level on, and returns them."""
        timers = self.open.timers
        ended = timers[level:]
        del timers[level:]
        for each in reversed(ended):
            each._end_in(self)
        return ended

    def resume(self, suspended: list[Timer]) -> None:
        """Begins timers again, without counting a call."""
        for each in suspended:
            each.__enter__()
            self.continue_call()


def _loaded() -> ctypes.PyDLL | None:
    """A launcher's copy comes first, since a process must have only one.

    PyDLL keeps the GIL in a call: giving it up at each timer would change how threads take turns.
    """
    try:
        return ctypes.PyDLL(os.path.basename(_installation.LIBRARY), os.RTLD_NOLOAD)
    except OSError:
        return None


def library() -> ctypes.PyDLL:
    """The process's copy, or else the installation's."""
    if loaded := _loaded():
        return loaded
    path = _installation.find(_installation.LIBRARY)
    try:
        return ctypes.PyDLL(str(path))
    except OSError as error:
        raise Error(f"cannot load {error}. Start Python with LD_PRELOAD={path}") from error


def _session_of_run() -> Session | None:
    try:
        runtime = library() if os.environ.get("NESTPROF_OUTPUT") else _loaded()
    except Error as error:
        print(f"nestprof: {error}. Nothing is recorded", file=sys.stderr)
        return None
    if runtime and ctypes.c_int.in_dll(runtime, "nestprof_may_record").value:
        return Session(runtime)
    return None


# None while nothing is recorded.
session = _session_of_run()
is_in_run = session is not None
