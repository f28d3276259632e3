"""`run` with real MPI launchers, in both orders, on one host and on two."""

import re
import shlex
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

import support
from launched import assert_ranks, names_in, pids_by_rank
from support import BINARY, execute

ORDERS = pytest.mark.parametrize("order", ["inside", "outside"])
QUIET = (BINARY, "run", "-q")
NAMED = (*QUIET, "-o", "job.nprof")


@dataclass
class Mpi:
    name: str
    launcher: list
    program: object

    def command(self, order, run, *program, ranks=2, options=()):
        """`run` goes inside or outside the launcher."""
        launch = [*self.launcher, *options, "-n", ranks]
        return [*launch, *run, *program] if order == "inside" else [*run, *launch, *program]


def make_mpi(name, build_program):
    launcher = [support.require(f"mpiexec.{name}")]
    if name == "openmpi":
        launcher += ["--oversubscribe", "--bind-to", "none"]
    return Mpi(name, launcher, build_program("launched_rank.c", compiler=f"mpicc.{name}"))


@pytest.fixture(params=["openmpi", "mpich"])
def mpi(request, build_program):
    return make_mpi(request.param, build_program)


@pytest.fixture
def openmpi(build_program):
    return make_mpi("openmpi", build_program)


@pytest.fixture
def serial(build_program):
    return build_program("launched_rank.c", "-DSERIAL")


def launch(nestprof, command, **options):
    return execute(command, cwd=nestprof.directory, **options)


def messages_of(done):
    """Open MPI warns by itself when its remote shell wins a race to exec."""
    return re.sub(r".*plm:rsh: Warning: setpgid.*\n", "", done.stderr)


def across(hosts):
    """Unlike behind ssh, the daemon descends from `run`, so it must not sleep after the job."""
    agent = ["--mca", "plm_rsh_agent", str(hosts.remote_shell)]
    return ["--allow-run-as-root", *agent, "--mca", "odls_base_sigkill_timeout", "0"]


def assert_clean(nestprof, done, profile="job.nprof", ranks=2):
    assert messages_of(done) == ""
    assert len(done.stdout.splitlines()) == ranks
    assert names_in(nestprof) == [profile]
    info = nestprof.json("info", profile)
    assert (info["ranks"], info["complete"]) == (ranks, True)
    assert_ranks(nestprof, profile, pids_by_rank(done.stdout))


def await_files(nestprof, job, *names):
    deadline = time.monotonic() + support.TIMEOUT
    while not all((nestprof.directory / name).exists() for name in names):
        assert not job.done(), job.result()
        assert time.monotonic() < deadline
        time.sleep(0.02)


@ORDERS
def test_a_job_gives_one_profile(nestprof, mpi, order):
    done = launch(nestprof, mpi.command(order, NAMED, mpi.program, "finalize", ranks=3))
    assert_clean(nestprof, done, ranks=3)


@ORDERS
@pytest.mark.in_turn("mpi")
def test_the_report_is_printed_once(nestprof, mpi, order):
    run = (BINARY, "run", "-o", "job.nprof")
    done = launch(nestprof, mpi.command(order, run, mpi.program, "finalize"))
    first_line = nestprof("report", "job.nprof", check=True).stdout.splitlines()[0]
    assert done.stderr.splitlines().count(first_line) == 1


@ORDERS
def test_two_hosts_give_one_profile(nestprof, mpi, hosts, order):
    if mpi.name == "openmpi":
        options = across(hosts)
    else:
        options = ["-launcher", "ssh", "-launcher-exec", hosts.remote_shell]
    options += ["-host", ",".join(hosts.names)]
    words = mpi.command(order, NAMED, mpi.program, "finalize", options=options)
    line = f"cd {shlex.quote(str(nestprof.directory))} && {shlex.join(map(str, words))}"
    assert_clean(nestprof, execute([hosts.remote_shell, hosts.names[0], line]))
    ranks = nestprof.json("ranks", "job.nprof")["ranks"]
    assert tuple(rank["host"] for rank in ranks) == hosts.names


@pytest.mark.parametrize("passing", ["-x", "--mca mca_base_env_list"])
def test_a_script_passes_its_own_variables_to_another_host(nestprof, openmpi, hosts, passing):
    shutil.copy(openmpi.program, nestprof.directory / "solver")
    script = nestprof.directory / "script"
    script.write_text(
        f"""{shlex.join(openmpi.launcher + across(hosts))} -host {hosts.names[1]}:2 -n 2 \\
            {passing} LD_PRELOAD=libm.so.6 \\
            sh -c 'echo "${{LD_PRELOAD%%:*}} $NESTPROF_RATE" >&2; exec ./solver finalize'\n"""
    )
    run = shlex.join(map(str, [*NAMED, "--rate", 200, "sh", script]))
    line = f"cd {shlex.quote(str(nestprof.directory))} && {run}"
    done = execute([hosts.remote_shell, hosts.names[0], line])
    assert messages_of(done) == "libm.so.6 200\n" * 2
    assert_ranks(nestprof, "job.nprof", pids_by_rank(done.stdout))


@pytest.mark.parametrize("folder", [".", "elsewhere"])
def test_open_mpi_finds_the_program_as_usual(nestprof, openmpi, folder):
    home = nestprof.directory / folder
    home.mkdir(exist_ok=True)
    shutil.copy(openmpi.program, home / "solver")
    options = [] if folder == "." else ["--path", home]
    done = launch(
        nestprof, openmpi.command("outside", NAMED, "solver", "finalize", options=options)
    )
    assert_ranks(nestprof, "job.nprof", pids_by_rank(done.stdout))


def test_a_nested_run_counts_once(nestprof, mpi):
    done = launch(nestprof, [*NAMED, *mpi.command("inside", QUIET, mpi.program, "finalize")])
    assert_clean(nestprof, done)


def test_a_nested_run_with_its_own_output_keeps_it(nestprof, mpi):
    inner = mpi.command("inside", NAMED, mpi.program, "finalize")
    done = launch(nestprof, [*QUIET, "-o", "outer.nprof", *inner])
    assert_ranks(nestprof, "job.nprof", pids_by_rank(done.stdout))
    assert "rank_work" not in nestprof.rows("outer.nprof")


def test_a_singleton(nestprof, mpi):
    assert_clean(nestprof, launch(nestprof, [*NAMED, mpi.program, "finalize"]), ranks=1)


@ORDERS
@pytest.mark.in_turn("order")
def test_a_serial_program(nestprof, mpi, serial, order):
    assert_clean(nestprof, launch(nestprof, mpi.command(order, NAMED, serial)))


@ORDERS
@pytest.mark.parametrize("ending", ["return", "abort"])
@pytest.mark.in_turn("order")
def test_a_job_that_ends_badly_stays_readable(nestprof, mpi, order, ending):
    done = launch(nestprof, mpi.command(order, NAMED, mpi.program, ending), check=False)
    if ending == "abort":
        assert done.returncode != 0
    assert "nestprof:" not in done.stderr
    assert_ranks(nestprof, "job.nprof", pids_by_rank(done.stdout))


@pytest.mark.parametrize("profiled", [0, 1])
@pytest.mark.in_turn("mpi")
def test_only_one_rank_is_profiled(nestprof, mpi, profiled):
    parts = [["-n", 1, *(NAMED if r == profiled else ()), mpi.program, "finalize"] for r in (0, 1)]
    done = launch(nestprof, [*mpi.launcher, *parts[0], ":", *parts[1]])
    assert done.stderr == ""
    assert names_in(nestprof) == ["job.nprof.d" if profiled else "job.nprof"]
    assert_ranks(nestprof, "job.nprof", {profiled: pids_by_rank(done.stdout)[profiled]})
    warnings = nestprof.json("info", "job.nprof")["warnings"]
    assert any(re.search(rf"[Rr]ank {1 - profiled}\b", warning) for warning in warnings)


@pytest.mark.parametrize("late", [0, 1])
@pytest.mark.in_turn("mpi")
def test_a_late_rank_gets_the_same_number(nestprof, mpi, late):
    (nestprof.directory / "launched_rank.nprof").write_text("earlier")
    delay = f'[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" != {late} ] || sleep 1; exec "$@"'
    run = ("sh", "-c", delay, "sh", *QUIET)
    done = launch(nestprof, mpi.command("inside", run, mpi.program, "finalize"))
    (nestprof.directory / "launched_rank.nprof").unlink()
    assert_clean(nestprof, done, "launched_rank.1.nprof")


def test_a_serial_rank_that_starts_after_the_packing_is_kept(nestprof, mpi, serial):
    delay = """[ "$OMPI_COMM_WORLD_RANK$PMI_RANK" = 0 ] ||
               until [ -e job.nprof ]; do sleep 0.1; done; exec "$@" """
    done = launch(nestprof, mpi.command("inside", ("sh", "-c", delay, "sh", *NAMED), serial))
    assert_ranks(nestprof, "job.nprof.d", pids_by_rank(done.stdout))


def test_two_runs_in_one_job_stay_apart(nestprof, mpi, serial):
    twice = ("sh", "-c", '"$@" >/dev/null && "$@"', "sh", *QUIET)
    done = launch(nestprof, mpi.command("inside", twice, serial))
    assert names_in(nestprof) == ["launched_rank.1.nprof", "launched_rank.nprof"]
    assert_ranks(nestprof, "launched_rank.1.nprof", pids_by_rank(done.stdout))


def test_one_rank_moves_an_earlier_job_aside(nestprof, mpi, serial):
    without_rank_0 = [*mpi.launcher, "-n", 1, "true", ":", "-n", 1, *NAMED, serial]
    earlier = launch(nestprof, without_rank_0)
    done = launch(nestprof, mpi.command("inside", NAMED, serial, ranks=4))
    assert len(done.stderr.splitlines()) == 1
    assert names_in(nestprof) == ["job.nprof", "job.nprof.old1.d"]
    assert_ranks(nestprof, "job.nprof", pids_by_rank(done.stdout))
    assert_ranks(nestprof, "job.nprof.old1.d", pids_by_rank(earlier.stdout))


@pytest.mark.parametrize(("run", "stem"), [(QUIET, "launched_rank"), (NAMED, "job")])
@pytest.mark.in_turn("mpi")
def test_two_jobs_at_once_do_not_mix(nestprof, mpi, run, stem):
    def job(gate):
        return launch(nestprof, mpi.command("inside", run, mpi.program, "finalize", gate))

    with ThreadPoolExecutor() as pool:
        jobs = {gate: pool.submit(job, gate) for gate in "ab"}
        try:
            for gate, future in jobs.items():
                await_files(nestprof, future, f"{gate}.0", f"{gate}.1")
        finally:
            for gate in jobs:
                (nestprof.directory / gate).touch()
    profiles = [name for name in names_in(nestprof) if "nprof" in name]
    assert profiles == [f"{stem}.1.nprof", f"{stem}.nprof"]
    for profile in profiles:
        gate = nestprof.json("info", profile)["command"].split()[-1]
        assert_ranks(nestprof, profile, pids_by_rank(jobs.pop(gate).result().stdout))


def test_an_error_of_every_rank_is_printed_once(nestprof, mpi):
    command = mpi.command("inside", (*QUIET, "-o", "absent/job.nprof"), "true", ranks=3)
    done = launch(nestprof, command, check=False, env={"TMPDIR": nestprof.directory})
    assert done.returncode == 2
    assert done.stderr.count("nestprof: cannot write absent/job.nprof") == 1


def slurm_task(rank, step=0):
    names = ("JOB_ID", "STEP_ID", "PROCID", "STEP_NUM_TASKS")
    return {f"SLURM_{name}": value for name, value in zip(names, (77, step, rank, 2), strict=True)}


def test_tasks_with_the_variables_of_srun_give_one_profile(nestprof, serial):
    for rank in (1, 0):
        launch(nestprof, [*NAMED, serial], env=slurm_task(rank))
    assert names_in(nestprof) == ["job.nprof"]
    assert nestprof.json("info", "job.nprof")["ranks"] == 2


def test_a_rank_killed_while_choosing_the_name_stops_no_later_job(nestprof, serial):
    (nestprof.directory / ".nestprof-turn0").mkdir()
    for rank in (1, 0):
        launch(nestprof, [*NAMED, serial], env=slurm_task(rank))
    assert names_in(nestprof) == ["job.nprof"]


def test_the_data_survives_the_parent_of_rank_0(nestprof, serial):
    first = launch(nestprof, [*NAMED, serial], env=slurm_task(1))
    script = f"{shlex.quote(str(serial))}; kill -KILL $PPID"
    done = launch(nestprof, [*NAMED, "sh", "-c", script], env=slurm_task(0), check=False)
    assert done.returncode == -signal.SIGKILL
    assert names_in(nestprof) == ["job.nprof.d"]
    assert_ranks(nestprof, "job.nprof", pids_by_rank(first.stdout + done.stdout))
