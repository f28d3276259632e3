"""`run` and `pack` under a real Slurm of three nodes."""

import os
import shlex
from dataclasses import dataclass

import pytest

import slurm_cluster
import support
from jobs import wait_until
from launched import assert_ranks, names_in, pids_by_rank
from support import BINARY

RUN = "nestprof run -q -o job.nprof"
ORDERS = {"inside": "{launch} {run} {program}", "outside": "{run} {launch} {program}"}
ENVIRONMENT = {
    "PATH": f"{BINARY.parent}:{os.environ['PATH']}",
    "SHELL": "/bin/sh",
    "HISTFILE": "/dev/null",
    # Ranks outnumber the machine's cores.
    "OMPI_MCA_mpi_yield_when_idle": 1,
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "UCX_TLS": "self,sysv",  # over TCP, MPICH 4.0 often hangs in MPI_Finalize
    # MPI keeps memory to the end, which is no leak of ours.
    "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0",
}


@dataclass
class Login:
    """A user of the cluster, in one directory."""

    cluster: slurm_cluster.SlurmCluster
    nestprof: support.Nestprof

    def __call__(self, script, **options):
        directory = self.nestprof.directory
        return self.cluster.execute(["sh", "-ec", script], directory, ENVIRONMENT, **options)

    def submit(self, script, options="-N3"):
        """Returns the job's id. What the job prints goes to `output`."""
        wrapped = shlex.quote(f"set -e; {script}")
        command = f"sbatch --parsable -o output --open-mode=append {options} --wrap {wrapped}"
        return self(command).stdout.strip()

    def finish(self, job, state="COMPLETED"):
        """Waits for a job, which `sbatch --wait` notices only after seconds. Returns its output."""
        self(f'while [ -n "$(squeue --noheader --jobs {job})" ]; do sleep 0.1; done')
        path = self.nestprof.directory / "output"
        output = path.read_text()
        path.unlink()
        states = self(f"squeue --noheader --states all --format %T --jobs {job}").stdout.split()
        assert set(states) == {state}, output
        return output

    def batch(self, script, options="-N3"):
        return self.finish(self.submit(script, options))

    def type_into(self, shell, line):
        """Returns what a terminal showed, on which `shell` was started and given the line."""
        command = f"script --quiet --return --command {shlex.quote(shell)} /dev/null"
        return self(command, input=f"echo; {line}; exit\n").stdout

    def await_files(self, *names):
        wait_until(lambda: set(names) <= set(names_in(self.nestprof)))

    def assert_job(self, output, ranks=3, profile="job.nprof"):
        """The profile is the whole of the job of launched_rank that printed this."""
        pids = pids_by_rank(output)
        assert sorted(pids) == list(range(ranks)), output
        assert "nestprof:" not in output
        assert not [name for name in names_in(self.nestprof) if name.endswith(".d")]
        info = self.nestprof.json("info", profile)
        assert (info["ranks"], info["complete"]) == (ranks, True), info["warnings"]
        assert "jobs" not in " ".join(info["warnings"])
        assert_ranks(self.nestprof, profile, pids)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    for program in slurm_cluster.PROGRAMS:
        support.require(program)
    if not slurm_cluster.can_make_namespaces():
        pytest.skip("making a cluster needs the right to make namespaces")
    with slurm_cluster.SlurmCluster(tmp_path_factory.mktemp("slurm"), 3) as started:
        yield started


@pytest.fixture
def login(cluster, nestprof):
    return Login(cluster, nestprof)


@pytest.fixture(scope="module")
def programs(build_program):
    """Command lines of launched_rank, by the Slurm plugin with which each starts."""
    return {
        "none": f"{build_program('launched_rank.c', '-DSERIAL')} finalize",
        "pmi2": f"{build_program('launched_rank.c', compiler='mpicc.mpich')} finalize",
        "pmix": f"{build_program('launched_rank.c', compiler='mpicc.openmpi')} finalize",
    }


@pytest.fixture(scope="module", autouse=True)
def overdue(cluster, programs, tmp_path_factory):
    """Jobs past their time limit, by launch order. Slurm looks for such only every 30 seconds, so
    they start before all other tests."""
    jobs = {}
    for order, line in ORDERS.items():
        login = Login(cluster, support.Nestprof(tmp_path_factory.mktemp(order)))
        program = f"sh -c '{programs['none']}; touch worked.$SLURM_PROCID; exec sleep 3600'"
        script = line.format(launch="srun", run=RUN, program=program)
        jobs[order] = login, login.submit(script, "-N3 --time 10")
    for login, job in jobs.values():
        login.await_files("worked.0", "worked.1", "worked.2")
        login(f"scontrol update JobId={job} EndTime=now+1")
    return jobs


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("plugin", ["none", "pmi2", "pmix"])
def test_batch_job_gives_one_profile(login, nestprof, programs, plugin, order):
    launch = f"srun -n4 --mpi={plugin}"
    script = ORDERS[order].format(launch=launch, run=RUN, program=programs[plugin])
    login.assert_job(login.batch(script, "-N3 -n4"), ranks=4)
    rows = nestprof.json("ranks", "job.nprof")["ranks"]
    assert {row["host"] for row in rows} == set(login.cluster.nodes)
    if order == "outside":  # the tasks do not descend from `run`
        assert nestprof.json("info", "job.nprof")["job_peak_memory"] is None
    if plugin != "none":
        rows = nestprof.rows("job.nprof", "--metric", "time", "--stat", "sum")
        assert rows["MPI_Barrier"]["calls"] == 2 * 4


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("mpi", "plugin"), [("openmpi", "pmix"), ("mpich", "pmi2")])
def test_mpirun_in_a_batch_job(login, programs, mpi, plugin, order):
    launch = f"mpirun.{mpi} -n 3"
    login.assert_job(
        login.batch(ORDERS[order].format(launch=launch, run=RUN, program=programs[plugin]))
    )


def test_hydra_that_gives_its_ranks_a_port(login, programs):
    login.assert_job(login.batch(f"mpirun.mpich -pmi-port -n 3 {RUN} {programs['pmi2']}"))


def test_tasks_that_each_start_their_own_mpi_keep_their_numbers(login, nestprof, programs):
    output = login.batch(f"srun --mpi=none {RUN} {programs['pmi2']}")
    assert "nestprof:" not in output
    assert names_in(nestprof) == ["job.nprof"]
    assert nestprof.json("info", "job.nprof")["ranks"] == 3


def test_heterogeneous_step(login, programs):
    task = f"{RUN} {programs['pmix']}"
    login.assert_job(login(f"srun --mpi=pmix -n1 {task} : -n2 {task} 2>&1").stdout)


BASH = "bash --norc"


@pytest.mark.parametrize(
    ("shell", "launch", "plugin", "order"),
    [
        ("salloc -N3", "srun", "none", "inside"),
        ("salloc -N3", "srun --mpi=pmix", "pmix", "outside"),
        (f"srun -N3 --mpi=pmi2 --pty {BASH}", "srun --overlap --mpi=pmix", "pmix", "inside"),
        (f"srun -N3 --mpi=pmi2 --pty {BASH}", "srun --overlap --mpi=none", "none", "outside"),
        (f"srun -N3 --mpi=pmix --pty {BASH}", "srun --overlap --mpi=pmi2", "pmi2", "inside"),
        (f"srun -N3 --mpi=pmix --pty {BASH}", "srun --overlap --mpi=none", "none", "inside"),
    ],
)
def test_step_from_an_interactive_shell(login, programs, shell, launch, plugin, order):
    line = ORDERS[order].format(launch=launch, run=RUN, program=programs[plugin])
    login.assert_job(login.type_into(shell, line))


@pytest.mark.parametrize("plugin", ["none", "pmi2", "pmix"])
def test_interactive_shell_is_no_rank(login, programs, plugin):
    shell = f"srun -N3 --mpi={plugin} --pty {BASH}"
    login.assert_job(login.type_into(shell, f"{RUN} {programs['none']}"), ranks=1)


def test_program_on_the_terminal_of_srun_is_a_rank(login, programs):
    login.type_into(f"srun -N3 --pty {RUN} sh -c '{programs['none']} >>printed'", "")
    login.assert_job((login.nestprof.directory / "printed").read_text())


def test_batch_script_is_no_task_of_the_step_that_submitted_it(login, programs):
    submit = f"sbatch --parsable -o output --wrap '{RUN} {programs['none']}' >id"
    login.type_into(f"srun -N3 --mpi=pmi2 --pty {BASH}", submit)
    job = (login.nestprof.directory / "id").read_text().strip()
    login.assert_job(login.finish(job), ranks=1)


@pytest.mark.parametrize("order", ORDERS)
def test_array_with_one_output_keeps_every_job(login, nestprof, programs, order):
    program = f"{programs['none']} gate$SLURM_ARRAY_TASK_ID"
    line = ORDERS[order].format(launch="srun", run=RUN, program=program)
    job = login.submit(f"{line} >printed$SLURM_ARRAY_TASK_ID", "-N2 --array 0-2")
    login.await_files(*(f"gate{index}.{rank}" for index in range(3) for rank in range(2)))
    login("touch gate0 gate1 gate2")
    assert login.finish(job).count("another run is still recording") == 2
    profiles = {
        nestprof.json("info", name)["command"][-1]: name
        for name in ("job.nprof", "job.1.nprof", "job.2.nprof")
    }
    for index in "012":
        printed = (nestprof.directory / f"printed{index}").read_text()
        login.assert_job(printed, ranks=2, profile=profiles[index])


def test_requeued_job_keeps_its_attempts_apart(login, nestprof, programs):
    stay = '[ -n "$SLURM_RESTART_COUNT" ] || { touch worked.$SLURM_PROCID; exec sleep 3600; }'
    task = f"{programs['pmix']} >>printed${{SLURM_RESTART_COUNT:-0}}; {stay}"
    job = login.submit(f"srun --mpi=pmix nestprof run -q sh -c '{task}'")
    login.await_files("worked.0", "worked.1", "worked.2")
    login(f"scontrol requeue {job}")
    wait_until(lambda: login(f"squeue --noheader --format %T --jobs {job}").stdout == "PENDING\n")
    # Nodes refuse a job in the second in which they ended it. Slurm would wait two minutes.
    login(f"scontrol update JobId={job} StartTime=now+2")
    login.finish(job)
    for attempt, (profile, complete) in enumerate([("sh.nprof", False), ("sh.1.nprof", True)]):
        printed = (nestprof.directory / f"printed{attempt}").read_text()
        assert_ranks(nestprof, profile, pids_by_rank(printed))
        info = nestprof.json("info", profile)
        assert (info["ranks"], info["complete"]) == (3, complete)


def test_run_outside_says_why_it_has_no_ranks(login, nestprof, programs):
    line = f"{BINARY} run -o job.nprof srun {programs['none']}"
    output = login.batch(line, "-N3 --export=NONE")
    assert len(pids_by_rank(output)) == 3
    assert "--export=NONE" in output
    assert not nestprof.json("info", "job.nprof")["complete"]


@pytest.mark.parametrize("line", ["srun {run} {program}", "{run} srun --export=ALL {program}"])
def test_the_ways_around_export_none(login, programs, line):
    run = RUN.replace("nestprof", str(BINARY), 1)
    script = line.format(run=run, program=programs["none"])
    login.assert_job(login.batch(script, "-N3 --export=NONE"))


def test_run_around_sbatch_says_that_it_missed_the_job(login):
    done = login("nestprof run sbatch --hold --wrap true")
    assert "inside the job's script" in " ".join(done.stderr.split())


def generate(directory, ranks):
    support.execute([support.BUILD / "bench" / "generate_run", directory, ranks, 40])


def test_tasks_without_mpi_pack_each_their_own_run(login, nestprof):
    for task in range(3):
        generate(nestprof.directory / f"run{task}.d", task + 1)
    login("srun -N3 --mpi=none sh -c 'exec nestprof pack run$SLURM_PROCID.d'")
    assert names_in(nestprof) == [f"run{task}{end}" for task in range(3) for end in ("", ".d")]
    assert [nestprof.json("info", f"run{task}")["ranks"] for task in range(3)] == [1, 2, 3]
    assert not list(nestprof.directory.glob("*.d/.*"))


@pytest.mark.parametrize(
    ("launch", "shared"),
    [
        ("mpirun.openmpi -n 3", True),
        ("srun --mpi=pmix", True),
        ("srun --mpi=pmi2", False),
        ("srun --mpi=none", False),
        ("mpirun.mpich -n 3", False),
    ],
)
def test_pack_under_a_launcher(login, nestprof, launch, shared):
    generate(nestprof.directory / "run", 40)
    nestprof("pack", "run", "-o", "alone", check=True)
    output = login.batch(f"{launch} nestprof pack run -o together")
    assert output.count("wrote together") == 1
    assert output.count("first process does all the work") == (not shared)
    together, alone = (nestprof.directory / name for name in ("together", "alone"))
    assert together.read_bytes() == alone.read_bytes()


@pytest.mark.parametrize("order", ORDERS)
def test_job_at_its_time_limit_keeps_its_profile(overdue, order):
    login, job = overdue[order]
    pids = pids_by_rank(login.finish(job, "TIMEOUT"))
    assert_ranks(login.nestprof, "job.nprof", pids)
    info = login.nestprof.json("info", "job.nprof")
    assert (info["ranks"], info["complete"]) == (3, False)
    assert "SIGTERM" in " ".join(info["warnings"])
