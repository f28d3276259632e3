"""The other profilers that tests run."""

import pytest

import support
from support import execute


def need(tool):
    if tool == "gperftools":
        support.require("libprofiler")
    elif tool != "perf":
        support.require("valgrind")
    elif execute([support.require("perf"), "stat", "true"], check=False).returncode:
        pytest.skip("the kernel does not allow perf")
