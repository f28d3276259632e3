"""`run` and `pack`: the program cannot tell, and no data is lost or mixed."""

import contextlib
import functools
import os
import pty
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest

from groups import group_starter
from support import BINARY, RUNTIME, TIMEOUT, Nestprof, execute

LAST_SIGNAL = signal.SIGRTMAX - 1  # ends signal_echo


@pytest.fixture
def worker(build_program):
    return build_program("work_then_wait.c")


@pytest.fixture
def start(tmp_path):
    """Starts `run -q ARGUMENTS` in a process group of its own, which ends with the test."""
    with group_starter(preexec_fn=os.setpgrp, cwd=tmp_path, text=True) as start_group:
        yield functools.partial(start_group, BINARY, "run", "-q")


def worked(process):
    """Waits for the worker's line, and returns its pid and seconds."""
    pid, seconds = process.stdout.readline().split()
    return int(pid), float(seconds)


def await_death(pid):
    deadline = time.monotonic() + TIMEOUT
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        while ") Z " not in Path(f"/proc/{pid}/stat").read_text():
            assert time.monotonic() < deadline
            time.sleep(0.01)


def assert_work(nestprof, profile, seconds):
    """The worker's samples are there, once."""
    assert nestprof.rows(profile)["work"]["total"] == pytest.approx(float(seconds), rel=0.1)


def names(directory):
    return sorted(path.name for path in directory.iterdir())


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_records_reports_and_tidies_up(nestprof, worker, tmp_path):
    done = nestprof("run", "--label", "mesh=a=b", worker, "-q", "two words", check=True)
    assert "work" in done.stderr
    assert names(tmp_path) == ["work_then_wait.nprof"]
    assert_work(nestprof, "work_then_wait.nprof", done.stdout.split()[1])
    info = nestprof.json("info", "work_then_wait.nprof")
    assert info["command"] == f"{worker} -q 'two words'"
    assert (info["complete"], info["ranks"], info["threads"]) == (True, 1, 1)
    assert "a=b" in nestprof("info", "work_then_wait.nprof").stdout


def test_streams_and_status_pass_through(nestprof):
    done = nestprof("run", "-q", "sh", "-c", "cat; echo err >&2; exit 42", input="in\n")
    assert (done.returncode, done.stdout, done.stderr) == (42, "in\n", "err\n")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGKILL", "SIGSEGV"])
def test_death_by_a_signal_shows_as_it_would_alone(nestprof, name):
    command = f"ulimit -c 0; kill -{name[3:]} $$"
    recording = nestprof.record("sh", "-c", command, check=False)
    assert recording.returncode == -getattr(signal, name)
    info = nestprof.json("info", recording)
    assert not info["complete"]
    assert any(f"killed by {name}" in warning for warning in info["warnings"])


@pytest.mark.parametrize("closed", [(), (0,), (0, 1, 2)])
def test_signal_settings_and_descriptors_are_inherited(nestprof, build_program, tmp_path, closed):
    def unusual_state():
        for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGHUP, signal.SIGPIPE):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
        for descriptor in closed:
            os.close(descriptor)

    program = build_program("inherited_state.c")
    execute([program, tmp_path / "alone"], preexec_fn=unusual_state, check=False)
    assert nestprof("run", program, "under", preexec_fn=unusual_state).returncode == 5
    assert (tmp_path / "under").read_text() == (tmp_path / "alone").read_text()
    assert nestprof.json("info", "inherited_state.nprof")["complete"]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_signals_arrive_exactly_once(start, build_program, nestprof, send):
    run = start("-o", "p.nprof", build_program("signal_echo.c"))
    run.stdout.readline()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGRTMIN, signal.SIGUSR1):
        send(run.pid, number)
        assert int(run.stdout.readline()) == number
    os.kill(run.pid, LAST_SIGNAL)
    assert (run.stdout.read(), run.wait(TIMEOUT)) == ("", 7)
    assert nestprof.json("info", "p.nprof")["complete"]


def test_terminal_interrupt_and_hangup_arrive_once(start, build_program):
    keyboard, terminal = pty.openpty()

    def take_terminal():
        os.setsid()
        os.close(os.open(os.ttyname(0), os.O_RDWR))

    run = start(build_program("signal_echo.c"), stdin=terminal, preexec_fn=take_terminal)
    os.close(terminal)
    run.stdout.readline()
    os.write(keyboard, b"\x03")
    assert int(run.stdout.readline()) == signal.SIGINT
    os.close(keyboard)  # the kernel tells only the session's leader
    assert int(run.stdout.readline()) == signal.SIGHUP
    os.kill(run.pid, LAST_SIGNAL)
    assert (run.stdout.read(), run.wait(TIMEOUT)) == ("", 7)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_job_stops_and_continues(start, build_program, send):
    run = start(build_program("signal_echo.c"))
    pid = int(run.stdout.readline())
    send(run.pid, signal.SIGTSTP)
    assert os.WSTOPSIG(os.waitpid(run.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
    assert ") T " in Path(f"/proc/{pid}/stat").read_text()
    send(run.pid, signal.SIGCONT)
    os.kill(run.pid, LAST_SIGNAL)
    assert run.wait(TIMEOUT) == 7


def test_terminated_job_is_packed(start, worker, nestprof, tmp_path):
    run = start("-o", "p.nprof", worker)
    _, seconds = worked(run)
    os.killpg(run.pid, signal.SIGTERM)
    assert run.wait(TIMEOUT) == -signal.SIGTERM
    assert names(tmp_path) == ["p.nprof"]
    assert_work(nestprof, "p.nprof", seconds)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "usage"),
        (["no-such-command"], 127, "command not found"),
        (["./no-such-file"], 127, "command not found"),
        (["orphan"], 127, "Did you mean ./orphan?"),
        (["./orphan"], 127, "interpreter /no/such/shell was not found"),
        (["./p.nprof"], 126, "Permission denied"),
        (["/"], 126, "Is a directory"),
        (["--rate", "0", "echo"], 2, "--rate"),
        (["--clock", "sun", "echo"], 2, "cpu, wall"),
        (["--label", "mesh", "echo"], 2, "KEY=VALUE"),
        (["-o", "absent/p.nprof", "echo"], 2, "cannot write absent/p.nprof"),
        (["-o", ".", "echo"], 2, "Is a directory"),
        (["-o", "-", "echo"], 2, "standard output"),
        (["-o", "orphan", "./orphan"], 2, "the program itself"),
    ],
)
def test_refusal_changes_nothing(nestprof, tmp_path, arguments, status, message):
    (tmp_path / "p.nprof").write_text("earlier")
    script(tmp_path / "orphan", "#!/no/such/shell\n")
    done = nestprof("run", "-o", "p.nprof", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert names(tmp_path) == ["orphan", "p.nprof"]
    assert (tmp_path / "p.nprof").read_text() == "earlier"


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_static_program_is_refused(nestprof, build_program, tmp_path, flag):
    program = build_program("work_then_wait.c", flag)
    for command in (program, script(tmp_path / "script", f"#! {program} option\n")):
        done = nestprof("run", command)
        assert (done.returncode, done.stdout) == (2, "")
        assert f"{program} is statically linked" in done.stderr


def test_static_program_behind_another_is_not_called_short(nestprof, build_program):
    run = nestprof.record("env", build_program("ordinary_user.c", "-static"))
    text = nestprof.warnings(run)
    assert "such as static ones" in text
    assert "too short" not in text


def test_foreign_program_is_refused(nestprof, worker, tmp_path):
    with open(shutil.copy(worker, tmp_path / "foreign"), "r+b") as file:
        file.seek(18)
        file.write(b"\x16\x00")  # e_machine: S/390
    done = nestprof("run", "./foreign")
    assert done.returncode == 2
    assert "another architecture" in done.stderr


def test_setuid_to_oneself_is_profiled(nestprof, tmp_path):
    Path(shutil.copy(shutil.which("true"), tmp_path / "own")).chmod(0o4700)
    assert nestprof.record("./own").path.exists()


def test_script_without_interpreter_line(nestprof, tmp_path):
    script(tmp_path / "plain", 'echo "$1"; exit 3\n')
    done = nestprof("run", "-q", "./plain", "hello")
    assert (done.returncode, done.stdout, done.stderr) == (3, "hello\n", "")


def test_program_that_cannot_load_keeps_the_earlier_profile(nestprof, build_program, tmp_path):
    library = build_program("work_then_wait.c", shared=True)
    flags = ["-Wl,--no-as-needed", f"-L{library.parent}", "-lwork_then_wait"]
    (tmp_path / "p.nprof").write_text("earlier")
    done = nestprof("run", "-o", "p.nprof", build_program("work_then_wait.c", flags))
    assert done.returncode == 127
    assert "nothing was recorded" in done.stderr
    assert names(tmp_path) == ["p.nprof"]
    assert (tmp_path / "p.nprof").read_text() == "earlier"


def test_runs_at_once_get_their_own_numbers(start, nestprof, tmp_path):
    runs = [start("true", str(number)) for number in range(4)]
    assert [run.wait(TIMEOUT) for run in runs] == [0] * 4
    assert names(tmp_path) == ["true.1.nprof", "true.2.nprof", "true.3.nprof", "true.nprof"]
    commands = sorted(nestprof.json("info", name)["command"] for name in names(tmp_path))
    assert commands == [f"true {number}" for number in range(4)]


def test_live_run_is_readable_and_keeps_others_out(start, worker, nestprof):
    run = start("-o", "p.nprof", worker)
    _, seconds = worked(run)
    assert_work(nestprof, "p.nprof", seconds)
    info = nestprof.json("info", "p.nprof.d")
    assert not info["complete"]
    assert any("still running" in warning for warning in info["warnings"])
    second = nestprof("run", "-o", "p.nprof", "echo")
    assert (second.returncode, second.stdout) == (0, "\n")
    assert "still recording to p.nprof, so this one goes to p.1.nprof" in second.stderr
    assert nestprof.json("info", "p.1.nprof")["command"] == "echo"
    assert_work(nestprof, "p.nprof", seconds)


def test_killed_job_is_read_packed_and_kept(start, worker, nestprof, tmp_path):
    run = start("-o", "p.nprof", worker)
    pid, seconds = worked(run)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait(TIMEOUT)
    await_death(pid)
    assert "killed without notice" in nestprof("pack", "p.nprof.d/", check=True).stderr
    assert names(tmp_path) == ["p.nprof", "p.nprof.d"]
    assert_work(nestprof, "p.nprof", seconds)
    assert "p.nprof.old1.d" in nestprof("run", "-q", "-o", "p.nprof", "true", check=True).stderr
    assert nestprof.json("info", "p.nprof")["command"] == "true"
    assert_work(nestprof, "p.nprof.old1.d", seconds)


def test_program_outlives_a_killed_launcher(start, worker, nestprof):
    run = start("-o", "p.nprof", worker)
    pid, seconds = worked(run)
    run.kill()
    run.communicate(timeout=TIMEOUT)
    await_death(pid)
    assert nestprof.json("info", "p.nprof")["complete"]
    assert_work(nestprof, "p.nprof", seconds)


def test_background_child_goes_on_recording(start, worker, nestprof):
    run = start("-o", "p.nprof", "sh", "-c", 'exec 3<&0; (read go; "$0") <&3 &', worker)
    assert run.wait(TIMEOUT) == 0
    output, errors = run.communicate("go\n", TIMEOUT)
    assert "nestprof pack p.nprof.d" in errors
    nestprof("pack", "p.nprof.d", "-o", "later.nprof", check=True)
    assert_work(nestprof, "later.nprof", output.split()[1])


def test_files_of_others_are_never_removed(nestprof, tmp_path):
    nestprof("run", "-q", "-o", "p", "sh", "-c", "echo mine > p.d/notes", check=True)
    assert names(tmp_path / "p.d") == ["notes"]
    done = nestprof("run", "-o", "p", "true")
    assert done.returncode == 2
    assert "not a run directory" in done.stderr


def test_data_stays_when_packing_fails(nestprof):
    done = nestprof("run", "-q", "-o", "p", "mkdir", "p", check=True)
    assert "nestprof pack p.d" in done.stderr
    assert nestprof.json("info", "p.d")["command"] == "mkdir p"


def test_program_runs_on_when_no_file_can_grow(nestprof, tmp_path):
    def forbid_writing():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    done = nestprof("run", "sh", "-c", "sleep 0.2; echo done", preexec_fn=forbid_writing)
    assert (done.returncode, done.stdout) == (0, "done\n")
    assert "nothing was recorded" in done.stderr
    assert names(tmp_path) == []


def test_output_to_a_device(nestprof, tmp_path):
    done = nestprof("run", "-q", "-o", os.devnull, "true", env={"TMPDIR": tmp_path}, check=True)
    assert (done.stderr, names(tmp_path)) == ("", [])


@pytest.mark.parametrize("folder", ["moved", "two words", "a:b"])
def test_moved_tree(tmp_path, worker, folder):
    for part, file in (("bin", BINARY), ("lib", RUNTIME)):
        (tmp_path / folder / part).mkdir(parents=True)
        shutil.copy(file, tmp_path / folder / part)
    (tmp_path / "link").symlink_to(tmp_path / folder / "bin" / "nestprof")
    moved = Nestprof(tmp_path, tmp_path / "link")
    output = f"{folder}/my run.nprof"
    done = moved("run", "-q", "-o", output, worker, env={"TMPDIR": tmp_path}, check=True)
    assert done.stderr == ""
    assert_work(moved, output, done.stdout.split()[1])


def test_existing_preload_stays_first(nestprof):
    # The option lets a sanitized nestprof start with the preload.
    env = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    recording = nestprof.record(
        "printenv", "LD_PRELOAD", env=env, options=["--no-mpi", "--no-petsc", "--no-annotations"]
    )
    assert recording.stdout == f"libm.so.6:{RUNTIME}:{RUNTIME.parent}/nestprof/libnestprof.so\n"


def test_environment_is_not_stored(nestprof):
    command = ("sh", "-c", 'cat "$NESTPROF_RUN_DIR"/*')
    recording = nestprof.record(*command, env={"TOKEN": "marker-in-environment"})
    assert "NPPARENA" in recording.stdout
    assert "marker-in-environment" not in recording.stdout


@pytest.mark.parametrize("option", ["--paused", "--no-sample"])
def test_sampling_can_be_off(nestprof, worker, option):
    done = nestprof("run", "-o", "p.nprof", option, worker, check=True)
    info = nestprof.json("info", "p.nprof")
    assert not info["samples"]
    assert info["cpu"] >= 0.99 * float(done.stdout.split()[1])


def test_wall_clock_names_its_metric(nestprof):
    recording = nestprof.record("sleep", "0.2", options=["--clock", "wall"])
    assert nestprof.json("top", recording)["metric"] == "wall"
