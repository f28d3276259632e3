"""`run` under launchers that the suite lacks, which are played by the variables that they set."""

import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from jobs import wait_until
from launched import assert_ranks, names_in, pids_by_rank

STEP = "SLURM_JOB_ID=9 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID={rank}"
LAUNCHERS = {
    "intel": "SLURM_JOB_ID=9 SLURM_STEP_ID={rank} SLURM_PROCID=0 I_MPI_HYDRA_UUID={job} "
    "PMI_RANK={rank} PMI_SIZE=2",
    "intel-port": "I_MPI_HYDRA_UUID={job} PMI_ID={rank} PMI_RANK=0 PMI_SIZE=1",
    "flux": "FLUX_JOB_ID={job} FLUX_TASK_RANK={rank} FLUX_JOB_SIZE=2",
    "alps": "ALPS_APP_ID={job} ALPS_APP_PE={rank}",
    "pals": "PALS_APID={job} PALS_RANKID={rank}",
    "torchrun": "TORCHELASTIC_RUN_ID=none MASTER_PORT={job} RANK={rank} WORLD_SIZE=2",
    "requeued": STEP + " SLURM_STEP_ID=0 SLURM_RESTART_COUNT={job} PMIX_RANK={rank} "
    "PMIX_NAMESPACE=slurm.pmix.9.0",
}


@pytest.fixture
def serial(build_program):
    return build_program("launched_rank.c", "-DSERIAL")


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_ranks_of_two_jobs_find_their_own(nestprof, launcher):
    def start(job, rank):
        words = LAUNCHERS[launcher].format(job=job, rank=rank).split()
        variables = dict(word.split("=") for word in words)
        nestprof("run", "-q", "true", job, env=variables, check=True)

    # Ranks that went by their numbers alone would join the other job.
    for job, rank in ((1, 1), (2, 0), (2, 1), (1, 0)):
        start(job, rank)
    for job, profile in ((1, "true.nprof"), (2, "true.1.nprof")):
        if f"{profile}.d" in names_in(nestprof):  # left for ranks that may be late
            nestprof("pack", f"{profile}.d", check=True)
        info = nestprof.json("info", profile)
        assert (info["command"], info["ranks"]) == (f"true {job}", 2)


def test_tasks_of_an_unknown_launcher_all_run(nestprof):
    def task(number):
        script = f"touch {number}; until [ -e gate ]; do sleep 0.05; done"
        return nestprof("run", "-q", "-o", "job.nprof", "sh", "-c", script, number)

    with ThreadPoolExecutor() as pool:
        tasks = [pool.submit(task, number) for number in range(4)]
        try:
            wait_until(
                lambda: any(task.done() for task in tasks) or set("0123") <= set(names_in(nestprof))
            )
        finally:
            (nestprof.directory / "gate").touch()
    assert [task.result().returncode for task in tasks] == [0] * 4
    profiles = [name for name in names_in(nestprof) if "nprof" in name]
    assert profiles == ["job.1.nprof", "job.2.nprof", "job.3.nprof", "job.nprof"]
    assert sorted(nestprof.json("info", name)["command"][-1] for name in profiles) == list("0123")


def test_a_task_that_starts_workers_is_no_rank_beside_them(nestprof, serial):
    """As in `srun nestprof run torchrun`."""
    worker = LAUNCHERS["torchrun"].format(job=1, rank="$r") + " SLURM_PROCID=$r"
    script = f"for r in 0 1; do {worker} {shlex.quote(str(serial))}; done"
    task = {"SLURM_JOB_ID": 9, "SLURM_STEP_ID": 0, "SLURM_PROCID": 0, "SLURM_STEP_NUM_TASKS": 1}
    recording = nestprof.record("sh", "-c", script, env=task)
    assert_ranks(nestprof, recording, pids_by_rank(recording.stdout))
    assert "jobs" not in nestprof.warnings(recording)
