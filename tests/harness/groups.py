"""Starts commands whose whole process group ends with the test."""

import contextlib
import os
import signal
import subprocess


def end_group(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def group_starter(**defaults):
    """Yields start(*command, **options), with pipes. The options must make it lead a group."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with contextlib.ExitStack() as cleanup:

        def start(*command, **options):
            process = cleanup.enter_context(subprocess.Popen(command, **pipes | defaults | options))
            cleanup.callback(end_group, process)
            return process

        yield start
