"""`run` stands between a program and its caller, and neither can tell by descriptors or signals."""

import contextlib
import fcntl
import os
import pty
import resource
import signal
import subprocess
import sys
import time

import pytest

from groups import group_starter
from jobs import wait_until
from support import BINARY, TIMEOUT, execute, require

PATIENCE = 30  # seconds, for what hangs when it is broken


@pytest.fixture(params=["sampler", "gperftools"])
def run(request):
    """The words that go before a command."""
    tool = [] if request.param == "sampler" else ["--with", request.param]
    return [str(BINARY), "run", "-o", "p.nprof", *tool]


@pytest.fixture
def start(tmp_path):
    """Starts a command with pipes, in a session that ends with the test."""
    with group_starter(cwd=tmp_path, start_new_session=True, bufsize=0) as start_group:
        yield start_group


def shell(script, *words, cwd):
    return execute(["bash", "-c", script, "bash", *words], cwd=cwd, timeout=PATIENCE)


@pytest.mark.parametrize("join", ["", "2>&1"])
def test_a_closed_output_gives_end_of_file(run, tmp_path, join):
    os.mkfifo(tmp_path / "answer")
    program = 'echo b; echo a; exec >&- 2>&-; read x < answer; echo "$x" > got'
    pipeline = f'"$@" {join} | {{ sort > sorted; cat sorted > answer; }}'
    shell(pipeline, *run, "bash", "-c", program, cwd=tmp_path)
    assert (tmp_path / "got").read_text() == "a\n"


@pytest.mark.parametrize("errors", [subprocess.PIPE, subprocess.STDOUT])
def test_the_report_follows_a_program_that_closed_its_streams(nestprof, errors):
    program = "exec <&- >&- 2>&-; for ((i = 0; i < 100000; i++)); do :; done"
    done = nestprof("run", "-o", "p.nprof", "bash", "-c", program, stderr=errors, check=True)
    assert "p.nprof" in (done.stderr or done.stdout)


def test_a_writer_to_a_closed_input_is_told(start, run):
    process = start(*run, "sh", "-c", "exec <&-; exec sleep 100")

    def pipe_is_broken():
        try:
            process.stdin.write(b"x")
        except BrokenPipeError:
            return True
        return False

    wait_until(pipe_is_broken)
    assert process.poll() is None


def is_free(path, lock):
    with open(path, "w") as file, contextlib.suppress(BlockingIOError):
        lock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def test_a_dropped_lock_is_free(start, run, tmp_path):
    program = "echo; read go; exec 9>&-; read go"
    process = start(
        "bash", "-c", 'exec 9> lock; flock 9; exec "$@"', "-", *run, "sh", "-c", program
    )
    process.stdout.readline()
    assert not is_free(tmp_path / "lock", fcntl.flock)
    process.stdin.write(b"\n")
    wait_until(lambda: is_free(tmp_path / "lock", fcntl.flock))
    assert process.poll() is None


def test_a_record_lock_from_before_the_exec_lasts(start, run, tmp_path):
    locker = """import fcntl, os, sys
lock = os.open("lock", os.O_CREAT | os.O_WRONLY)
os.set_inheritable(lock, True)
fcntl.lockf(lock, fcntl.LOCK_EX)
os.execv(sys.argv[1], sys.argv[1:])"""
    process = start(sys.executable, "-c", locker, *run, "sh", "-c", "exec >&-; read go")
    process.stdout.read()
    time.sleep(0.1)
    assert not is_free(tmp_path / "lock", fcntl.lockf)


@pytest.mark.parametrize("output", ["/dev/fd/7 7>&1", ">(cat)"])
def test_the_profile_goes_to_a_descriptor(nestprof, tmp_path, output):
    shell(f'{{ "$1" run -q -o {output} true; }} | cat > p.nprof', BINARY, cwd=tmp_path)
    assert nestprof.json("info", "p.nprof")["command"] == "true"


@pytest.mark.parametrize(
    "program",
    [
        "kill -USR1 $PPID; sleep 0.2",
        "kill -USR1 $PPID",
        "(kill -USR1 $PPID); sleep 0.2",
        'sh -c "kill -USR1 $PPID"',
    ],
)
def test_a_signal_to_the_parent_reaches_the_caller(tmp_path, program):
    caller = 'trap "echo told" USR1; "$1" run -q bash -c "$2; echo finished"; echo "status $?"'
    lines = shell(caller, BINARY, program, cwd=tmp_path).stdout.splitlines()
    assert lines == ["finished", "told", "status 0"]


def test_a_burst_of_signals_to_the_group_never_reaches_the_caller(tmp_path):
    burst = """trap '' USR1
for i in {1..20}; do for j in {1..30}; do kill -USR1 0; done; sleep .03; done"""
    caller = 'trap "echo told" USR1; setsid "$1" run -q bash -c "$2"; echo "status $?"'
    assert shell(caller, BINARY, burst, cwd=tmp_path).stdout == "status 0\n"


def test_a_queued_signal_keeps_its_value(build_program, tmp_path):
    program = build_program("tell_parent.c")
    for run in ([], [BINARY, "run", "-q"]):
        done = execute([program, "listen", *run, program], cwd=tmp_path, timeout=PATIENCE)
        assert done.stdout == "42 from my child\nstatus 0\n"


def test_an_orphans_signal_to_its_new_parent_reaches_nobody(tmp_path):
    orphan = """import os, signal, time
parent = os.getpid()
if os.fork() == 0:
    while os.getppid() == parent:
        time.sleep(0.01)
    os.kill(os.getppid(), signal.SIGTERM)
    time.sleep(0.3)"""
    caller = """"$1" run -q sh -c '"$0" -c "$1" | cat' "$2" "$3"; echo "status $?" """
    assert shell(caller, BINARY, sys.executable, orphan, cwd=tmp_path).stdout == "status 0\n"


@pytest.mark.parametrize("continued", ["run", "program"])
def test_a_program_that_stops_itself_is_seen_to_stop(start, continued):
    process = start(BINARY, "run", "-q", "sh", "-c", "echo $$; kill -STOP $$; exit 3")
    program = int(process.stdout.readline())
    wait_until(lambda: os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WNOHANG))
    os.kill(process.pid if continued == "run" else program, signal.SIGCONT)
    assert process.wait(TIMEOUT) == 3


def test_a_suspended_shell_gets_its_terminal_back(start):
    def take_terminal():
        os.close(os.open(os.ttyname(0), os.O_RDWR))

    keyboard, terminal = pty.openpty()
    inner = "suspend; read line; exit $line"
    outer = '"$0" run -q bash --norc -ic "$1"; fg; exit $?'
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    process = start("bash", "-mc", outer, BINARY, inner, preexec_fn=take_terminal, **streams)
    os.write(keyboard, b"6\n")
    assert process.wait(PATIENCE) == 6
    os.close(terminal)
    os.close(keyboard)


@pytest.mark.parametrize("name", ["KILL", "TERM"])
def test_the_program_dies_with_a_caller_that_arranged_it(start, name):
    command = [require("setpriv"), "--pdeathsig", name, BINARY, "run", "-q"]
    caller = start("sh", "-c", '"$@"; :', "-", *command, "sh", "-c", "echo; exec sleep 100")
    caller.stdout.readline()
    caller.kill()
    caller.communicate(timeout=PATIENCE)


def test_a_small_stack_is_the_programs_alone(nestprof):
    def limit():
        resource.setrlimit(resource.RLIMIT_STACK, (128 << 10, 128 << 10))

    program = "ulimit -s; for ((i = 0; i < 30000; i++)); do :; done"
    done = nestprof("run", "-o", "p.nprof", "bash", "-c", program, preexec_fn=limit, check=True)
    assert done.stdout == "128\n"
    assert "p.nprof" in done.stderr
    assert nestprof.json("info", "p.nprof")["samples"]
