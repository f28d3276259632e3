"""CPython's own tests pass at the highest rate as they do alone.

They run in a network namespace of their own, so none can reach another host.
"""

import sys
import sysconfig
from xml.etree import ElementTree

import pytest

from harm import HIGHEST_RATE
from support import BINARY, execute

SLOW = 1800  # seconds
# Its tests name real hosts, and rely on mocks not to reach them.
NAMES_OTHER_HOSTS = "BaseEventLoopWithSelectorTests"

# For each suite, those of its tests that are quick and depend on no timing.
QUICK = {
    "test_signal": [
        "test_getsignal",
        "RaiseSignalTest",
        "test_sigpending*",
        "test_pthread_sigmask",
    ],
    "test_threading": ["test_name", "test_various_ops*", "test_ident_of*", "test_dummy_thread*"],
    "test_subprocess": ["test_preexec", "test_restore_signals", "test_close_fds_0*", "test_env"],
    "test_generators": ["*"],
    "test_asyncio": ["test_pep492", "test_threads", "test_futures2"],
    "test_ctypes": ["test_callbacks", "test_errno", "test_libc", "test_python_api"],
}


def outcomes(launcher, suites, patterns, folder):
    """Whether each test passed, by its full name. Those that were skipped are left out."""
    report = folder / "report.xml"
    report.unlink(missing_ok=True)
    chosen = [word for pattern in patterns for word in ("--match", pattern)]
    regrtest = ["-m", "test", "--junit-xml", report, "--ignore", NAMES_OTHER_HOSTS, *chosen]
    isolated = ["bwrap", "--dev-bind", "/", "/", "--unshare-net"]
    command = [*isolated, *launcher, sys.executable, *regrtest, *suites]
    done = execute(command, check=False, cwd=folder, timeout=SLOW)
    assert report.exists(), done.stdout + done.stderr
    return {
        case.get("name"): case.find("failure") is None and case.find("error") is None
        for case in ElementTree.parse(report).iter("testcase")
        if case.find("skipped") is None
    }


@pytest.mark.parametrize("suite", QUICK)
def test_cpythons_own_tests_pass_as_they_do_alone(nestprof, require, soaking, suite):
    require("bwrap")
    require(f"{sysconfig.get_path('stdlib')}/test/test_signal.py")
    folder = nestprof.directory
    patterns = [] if soaking else QUICK[suite]
    recorder = [BINARY, "run", "-q", "--rate", HIGHEST_RATE, "-o", "suite.nprof", "--"]
    recorded = outcomes(recorder, [suite], patterns, folder)
    assert any(recorded.values())
    assert nestprof.json("info", "suite.nprof")["samples"] > 0
    if failed := [name for name, passed in recorded.items() if not passed]:
        alone = outcomes([], [suite], failed, folder)
        assert [name for name in failed if alone.get(name, True)] == []
