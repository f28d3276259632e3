"""Runs a program alone and under nestprof, which must make no difference to it.

Tests that use the `unharmed` fixture run once on each of the runtime's ways to find a module, and
`make soak` repeats them.
"""

import pytest

from support import execute

HIGHEST_RATE = 10000
BACKINGS = pytest.mark.parametrize("backing", ["file", "snapshot"])
FINDERS = {"find_object": {}, "old_glibc": {"NESTPROF_FIND_OBJECT": "0"}}


class Unharmed:
    """Called with a command, whose output and status must not depend on time or process ids."""

    def __init__(self, nestprof, finder):
        self.nestprof = nestprof
        self._environment = FINDERS[finder]

    def __call__(self, *command, rate=HIGHEST_RATE, options=(), env=None, status=0, **rest):
        """Compares standard output and status, and returns the recording.

        Standard error is for what the program measured of itself. The rest goes to execute().
        """
        rest.setdefault("cwd", self.nestprof.directory)
        alone = execute(command, check=False, env=env, **rest)
        assert alone.returncode == status, alone.stderr
        recording = self.nestprof.record(
            *command,
            options=("--rate", rate, *options),
            check=False,
            env=self._environment | (env or {}),
            **rest,
        )
        assert recording.stdout == alone.stdout, recording.stderr
        assert recording.returncode == alone.returncode, recording.stderr
        return recording
