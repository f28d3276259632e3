"""Builds programs that use the timers, and reads `nestprof timers` by path."""

import re

from support import RUNTIME

LINK = (f"-L{RUNTIME.parent}", f"-Wl,-rpath,{RUNTIME.parent}", "-lnestprof")
OUTSIDE = "[outside timers]"


class Table:
    """The whole nested table. table["a", "b"] is the row of timer b under a."""

    def __init__(self, nestprof, profile, *options):
        self.document = nestprof.json("timers", profile, "--threshold", 0, *options)
        self.warnings = self.document["warnings"]
        self.rows = {}
        self.listed = []
        path = ()
        for row in self.document["rows"]:
            path = (*path[: row["depth"]], row["name"])
            self.listed.append((path, row))
            self.rows[path] = row

    def __getitem__(self, path):
        return self.rows[path if isinstance(path, tuple) else (path,)]

    @property
    def calls(self):
        """The calls of every timer and stage, by a path such as "a/b"."""
        return {
            "/".join(path): row["calls"]
            for path, row in self.rows.items()
            if row["kind"] in ("timer", "stage")
        }

    @property
    def blamed(self):
        """The name that each warning quotes first, sorted."""
        found = (re.search(r" '(.*?)' ", warning) for warning in self.warnings)
        return sorted(match[1] for match in found if match)
