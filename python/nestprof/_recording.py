"""Records a stretch of a process that no launcher started."""

from __future__ import annotations

import ctypes
import enum
import errno
import operator
import os
import shutil
import tempfile
import warnings
from collections.abc import Mapping

from . import _installation, _runtime
from ._errors import Error, ProfileWarning
from ._profile import AnyPath, Profile
from ._timers import Timer
from ._watcher import Watcher

_MAX_RATE = 10000  # RUN_MAX_RATE


class _Begun(enum.IntEnum):
    """enum recording_result, in src/runtime/attach/recording.h."""

    YES = 0
    IN_RUN = 1
    BUSY = 2
    FAILED = 3


class Recording(Profile):
    """A context manager, from record(). After its block it is the profile of that block."""

    def __init__(self, path: AnyPath, rate: int | None) -> None:
        super().__init__([path], {})
        if rate is not None and not 1 <= operator.index(rate) <= _MAX_RATE:
            raise ValueError(f"rate must be from 1 to {_MAX_RATE} samples a second, not {rate}")
        self.path = self.paths[0]
        self.written = False
        self._rate = int(rate or 0)
        self._directory = ""
        self._stand_in: Timer | None = None
        self._watcher: Watcher

    def _words(self, options: Mapping[str, object]) -> list[str]:
        # An earlier run may have left a file of this name.
        if not self.written:
            raise Error(f"this recording has not written {self.path}")
        return super()._words(options)

    def __enter__(self) -> Recording:
        if _runtime.is_in_run or self._begin() == _Begun.IN_RUN:
            message = (
                f"this process is recorded already, so {self.path} is not written. "
                f"The block is the timer '{self.path.name}' in the run's profile"
            )
            warnings.warn(message, ProfileWarning, stacklevel=2)
            self._stand_in = Timer(self.path.name)
            self._stand_in.__enter__()
        return self

    def _make_directory(self) -> str:
        """Beside the profile: a bad path shows before the work, and a killed run can be found."""
        if self.path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(self.path))
        try:
            return tempfile.mkdtemp(".nprof.d", f"{self.path.stem[:50]}-", self.path.parent)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def _begin(self) -> _Begun:
        _installation.find(_installation.COMMAND)
        library = _runtime.library()
        if not hasattr(library, "nestprof_private_record_begin"):
            raise Error("this process has loaded a libnestprof that is too old for record()")
        session, directory = _runtime.Session(library), self._make_directory()
        run_id = os.urandom(16).hex()
        watcher = Watcher(directory, run_id)
        begun = _Begun(
            library.nestprof_private_record_begin(
                os.fsencode(directory), run_id.encode(), ctypes.c_uint(self._rate)
            )
        )
        if begun == _Begun.YES:
            self.written, self._directory, _runtime.session = False, directory, session
            self._watcher = watcher
            return begun
        watcher.stop()
        shutil.rmtree(directory)
        if begun == _Begun.BUSY:
            raise Error("a recording is open already, and a process can have only one")
        if begun == _Begun.FAILED:
            raise Error(f"cannot record into {self.path.parent}: no room there, or in memory")
        return begun

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._stand_in:
            self._stand_in.__exit__(kind, error, traceback)
            return
        _runtime.session = None
        # A child that was forked in the block leaves the recording to its parent.
        if _runtime.library().nestprof_private_record_end():
            self._watcher.stop()
            self._pack()
        else:
            self._watcher.leave_to_parent()

    def _pack(self) -> None:
        try:
            done = _installation.run(["pack", f"--output={self.path}", self._directory])
            # The status alone is no proof in a program that ignores SIGCHLD.
            if "nestprof: wrote " not in done.stderr:
                raise _installation.failure(done)
        except Error as error:
            raise Error(f"{error}. What was recorded is in {self._directory}") from None
        self.written = True
        shutil.rmtree(self._directory, ignore_errors=True)


def record(path: AnyPath = "python.nprof", *, rate: int | None = None) -> Recording:
    """Records all threads during a `with` block, and writes the profile however the block ends.

    `rate` is in samples a second. Under `nestprof run` the block becomes a timer of that run.
    """
    return Recording(path, rate)
