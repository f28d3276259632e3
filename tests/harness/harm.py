"""Runs a program alone and under nestprof, which must make no difference to it.

Tests that use the `unharmed` fixture run once on each of the runtime's ways to find a module, or
on the first if they are marked `one_finder`. `make soak` repeats them on both.
"""

import pytest

from support import execute

HIGHEST_RATE = 10000
BACKINGS = pytest.mark.parametrize("backing", ["file", "snapshot"])
FINDERS = {"find_object": {}, "old_glibc": {"NESTPROF_FIND_OBJECT": "0"}}


class Unharmed:
    """Called with a command, whose output and status must not depend on time or process ids."""

    _outputs = {}  # of programs alone, by case and call: the turns of a case need only one

    def __init__(self, nestprof, finder, case):
        self.nestprof = nestprof
        self._case = case
        self._calls = 0
        self._environment = FINDERS[finder]

    def __call__(self, *command, rate=HIGHEST_RATE, options=(), env=None, status=0, **rest):
        """Compares standard output and status, and returns the recording.

        Standard error is for what the program measured of itself. The rest goes to execute().
        """
        rest.setdefault("cwd", self.nestprof.directory)
        expected = self._output_alone(command, status, env=env, **rest)
        recording = self.nestprof.record(
            *command,
            options=("--rate", rate, *options),
            check=False,
            env=self._environment | (env or {}),
            **rest,
        )
        assert recording.stdout == expected, recording.stderr
        assert recording.returncode == status, recording.stderr
        return recording

    def _output_alone(self, command, status, **options):
        self._calls += 1
        key = self._case, self._calls
        if key in self._outputs:
            return self._outputs[key]
        alone = execute(command, check=False, **options)
        assert alone.returncode == status, alone.stderr
        if self.nestprof.directory.name not in alone.stdout:  # each turn has its own
            self._outputs[key] = alone.stdout
        return alone.stdout
