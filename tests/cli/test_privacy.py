"""No environment variable is stored, and nothing opens an internet socket."""

import os
import socket

import pytest

from made_profiles import stored_sections
from profilers import need
from support import BINARY, execute, require

MARKER = "kept-secret-4711"
# What nestprof and the libraries that it knows look at, beside a variable of no meaning.
MARKED = dict.fromkeys(
    ("API_TOKEN", "HOME", "USER", "LOGNAME", "NESTPROF_OTHER", "SLURM_JOB_NAME", "PMIX_NAMESPACE"),
    MARKER,
) | {"PATH": f"{os.environ['PATH']}:/{MARKER}", "LD_LIBRARY_PATH": f"/{MARKER}"}


@pytest.fixture
def subject(build_program):
    return build_program("tool_subject.c")


def decompressed(profile):
    sections = stored_sections(profile.read_bytes())
    return execute([require("zstd"), "-d"], input=sections, text=False).stdout


def test_no_variable_is_stored(nestprof, tmp_path, subject):
    script = f"STEPS=300000000 {subject} 0 fork; cp -r p.d copy.d"
    nestprof("run", "-o", "p", "--label", "a=visible", "sh", "-c", script, env=MARKED, check=True)
    rank = MARKED | {"PMIX_RANK": 1, "PMIX_SIZE": 2}
    nestprof("run", "-o", "job", subject, 0, env=rank, check=True)
    nestprof("html", "p", "--source", "-o", "page.html", env=MARKED, check=True)
    stored = [decompressed(tmp_path / "p"), (tmp_path / "page.html").read_bytes()]
    assert all(b"visible" in data for data in stored)
    assert list(tmp_path.glob("copy.d/*.arena")) and list(tmp_path.glob("job.d/*.arena"))
    for path in tmp_path.rglob("*"):
        stored += [os.fsencode(path.name), path.read_bytes() if path.is_file() else b""]
    assert not any(MARKER.encode() in data for data in stored)


@pytest.mark.parametrize("tool", ["callgrind", "gperftools", "perf"])
def test_no_variable_comes_in_through_a_tool(nestprof, subject, tool):
    need(tool)
    recording = nestprof.record(subject, 0, options=["--with", tool], env=MARKED)
    assert MARKER.encode() not in decompressed(recording.path)


@pytest.fixture
def offline(tmp_path):
    """offline(words...) runs nestprof with a debuginfod server on offer. It must not connect."""
    trace = tmp_path / "trace"
    strace = [require("strace"), "-f", "--seccomp-bpf", "-e", "trace=socket,execve", "-o", trace]
    if execute([*strace, "true"], check=False).returncode:
        pytest.skip("the kernel does not allow strace")
    # valgrind fetches through this program, which need not be installed.
    (tmp_path / "debuginfod-find").symlink_to(require("false"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        settings = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}",
            "DEBUGINFOD_CACHE_PATH": tmp_path / "cache",
            "DEBUGINFOD_TIMEOUT": 1,
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
            "no_proxy": "*",
            # The search for leaks cannot work under a tracer.
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0",
        }

        def run(*words):
            done = execute([*strace, BINARY, *words], cwd=tmp_path, env=settings)
            calls = trace.read_text()
            assert "execve" in calls and "AF_INET" not in calls and "debuginfod-find" not in calls
            return done

        yield run
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture
def stripped(build_program):
    """Has a build id and no symbols, which is when debuggers go to a server."""
    return build_program("tool_subject.c", "-s -Wl,--build-id")


def test_no_command_uses_the_network(offline, stripped, subject):
    require("dot")
    script = f"export STEPS=300000000; {stripped} 0; {subject} 0; cp -r p.d copy.d"
    offline("run", "-o", "p", "sh", "-c", script)
    offline("pack", "copy.d")
    for view in ("report", "top", "tree", "info"):
        offline(view, "copy.d")
    for words in (["lines", "p", "work"], ["callers", "p", "work"], ["diff", "p", "copy"]):
        offline(*words)
    for picture in (["html", "--source"], ["flame"], ["graph"]):
        offline(*picture, "p", "-o", "out")
    offline("convert", "p", "--to", "pprof", "-o", "out")


@pytest.mark.parametrize("tool", ["callgrind", "memcheck", "gperftools", "perf"])
def test_no_tool_uses_the_network(offline, stripped, tool):
    need(tool)
    offline("run", "--with", tool, "-o", "p", stripped, 0)


@pytest.mark.parametrize("tool", ["callgrind", "perf"])
def test_tools_are_given_no_debuginfod_server(offline, tool):
    need(tool)
    assert "DEBUGINFOD_URLS=http" not in offline("run", "--with", tool, "-o", "p", "env").stdout
