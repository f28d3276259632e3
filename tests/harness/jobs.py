"""Starts a job in a session of its own, and signals all of it, as a batch system does."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from support import TIMEOUT


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_alive(pid):
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return False
    return fields[0] not in "ZX" or int(fields[17]) > 1  # a zombie's other threads may still run


def family(pid):
    """A process and its descendants, parents first. Launchers start sessions of their own."""
    members = [pid]
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for children in list(Path(f"/proc/{pid}/task").glob("*/children")):
            for child in children.read_text().split():
                members += family(int(child))
    return members


class Job(subprocess.Popen):
    """As a context manager, it leaves nothing running."""

    def __init__(self, command, directory, env=None):
        super().__init__(
            [str(word) for word in command],
            cwd=directory,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )

    def signal_all(self, number):
        """Returns when every process has ended."""
        if self.poll() is not None:
            return
        members = family(self.pid)
        os.killpg(self.pid, number)
        for pid in members:
            with contextlib.suppress(ProcessLookupError):
                if os.getpgid(pid) != self.pid:
                    os.kill(pid, number)
        self.wait(TIMEOUT)
        wait_until(lambda: not any(map(is_alive, members)) and not self._group_lives())

    def _group_lives(self):
        """A child that was forked as the signal came is in no list. It holds our pipe open."""
        os.set_blocking(self.stdout.fileno(), False)
        try:
            return bool(os.read(self.stdout.fileno(), 1 << 16))
        except BlockingIOError:
            return True

    def __exit__(self, *details):
        self.signal_all(signal.SIGKILL)
        return super().__exit__(*details)
