"""The process that finds where this one is blocked, during a recording."""

from __future__ import annotations

import contextlib
import ctypes
import os
import socket
import subprocess

from . import _installation

_PR_SET_PTRACER = 0x59616D61
_PATIENCE = 5.0  # seconds


class Watcher:
    """It is no child, so `os.wait` never meets it. Where it fails, waits keep their totals."""

    def __init__(self, directory: str, run_id: str) -> None:
        self._pid = 0
        self._line, theirs = socket.socketpair()
        self._line.settimeout(_PATIENCE)
        command = str(_installation.find(_installation.COMMAND))
        with theirs, contextlib.suppress(OSError):
            subprocess.run(
                [command, "--watch-parent", directory, run_id],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                check=False,
            )
        with contextlib.suppress(OSError, ValueError):
            self._pid = int(self._line.recv(32))
            # Yama lets only an ancestor look, unless the process names another.
            ctypes.CDLL(None).prctl(_PR_SET_PTRACER, ctypes.c_ulong(self._pid))

    def stop(self) -> None:
        """Returns once the waits are saved."""
        with self._line, contextlib.suppress(OSError):
            # Unlike a close, this is heard even if a forked child has a copy of the socket.
            self._line.shutdown(socket.SHUT_WR)
            self._line.recv(1)
            if self._pid:  # the first process of a container has adopted it
                os.waitpid(self._pid, 0)

    def leave_to_parent(self) -> None:
        self._line.close()
