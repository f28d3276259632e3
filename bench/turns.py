"""Runs commands in short turns, so that all meet the same changes of the machine's speed.

One runs at a time, and the others are stopped. The kernel's own turns would not do: they end at
each tick, so every sample would find the program's cache lines already evicted, and the threads of
one command would run beside those of another.
"""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from bench.harness import BenchmarkError, Word

TURN_SECONDS = 0.02


def signal_family(pid: int, number: signal.Signals) -> None:
    """Signals a process and its descendants, since MPI's ranks leave their process group."""
    with contextlib.suppress(ProcessLookupError, FileNotFoundError):  # it has just ended
        os.kill(pid, number)
        for task in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(ProcessLookupError, FileNotFoundError):
                for child in (task / "children").read_text().split():
                    signal_family(int(child), number)


def take_turns(processes: list[subprocess.Popen[bytes]]) -> None:
    while running := [process for process in processes if process.poll() is None]:
        for process in running:
            signal_family(process.pid, signal.SIGCONT)
            time.sleep(TURN_SECONDS)
            signal_family(process.pid, signal.SIGSTOP)


def output_of(process: subprocess.Popen[bytes], log: IO[str]) -> str:
    log.seek(0)
    if process.returncode != 0:
        raise BenchmarkError(f"{process.args!r} exited with {process.returncode}:\n{log.read()}")
    return log.read()


def run(commands: Sequence[Sequence[Word]], env: dict[str, str]) -> list[str]:
    """The output of each command, all of which must succeed. `env` adds to the environment."""
    processes: list[subprocess.Popen[bytes]] = []
    with contextlib.ExitStack() as stack:
        logs = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in commands]
        try:
            for command, log in zip(commands, logs, strict=True):
                processes.append(
                    subprocess.Popen(
                        command,
                        env=os.environ | env,
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                    )
                )
                signal_family(processes[-1].pid, signal.SIGSTOP)
            take_turns(processes)
        finally:
            for process in processes:
                if process.poll() is None:
                    signal_family(process.pid, signal.SIGCONT)
        outputs = [output_of(*each) for each in zip(processes, logs, strict=True)]
    return outputs
