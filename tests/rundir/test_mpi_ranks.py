"""Which processes become which ranks, under real launchers."""

import os
import shlex

import pytest

import support
from mpi_jobs import LAUNCHERS


@pytest.fixture(params=LAUNCHERS)
def job(request, build_program, require):
    """The command that runs job_phases.c on two ranks; its last word is the program."""
    launcher, *options = LAUNCHERS[request.param]
    program = build_program("job_phases.c", compiler=f"mpicc.{request.param}")
    return [require(launcher), *options, "-n", "2", str(program)]


def facts(nestprof, profile):
    info = nestprof.json("info", profile)
    counters = {row["name"]: row["value"] for row in info["counters"]}
    return info | {"text": " ".join(info["warnings"]), "processes": counters["processes"]}


def assert_work_is_on_its_rank(nestprof, profile, printed):
    measured = {}
    for line in printed.splitlines():
        rank, seconds = line.split()
        measured[rank] = measured.get(rank, 0) + float(seconds)
    assert measured
    for rank, seconds in measured.items():
        rows = nestprof.rows(profile, "--metric", "cpu", "--rank", rank, "--thread", 0)
        assert rows["work"]["total"] == pytest.approx(seconds, rel=0.2, abs=0.04)


def test_ranks_are_all_there_is_of_a_job(nestprof, job):
    run = nestprof.record(*job)
    assert run.stderr == ""
    info = facts(nestprof, run)
    assert (info["ranks"], info["processes"], info["complete"]) == (2, 2, True)
    assert_work_is_on_its_rank(nestprof, run, run.stdout)


def test_thread_0_is_the_program_and_not_its_wrapper(nestprof, job):
    run = nestprof.record(*job[:-1], "sh", "-c", '"$0" child; true', job[-1])
    assert facts(nestprof, run)["ranks"] == 2
    assert_work_is_on_its_rank(nestprof, run, run.stdout)


def test_pcontrol_pauses_sampling(nestprof, job):
    run = nestprof.record(*job, "pause")
    whole = nestprof.json("info", run)["wall"]
    for rank in nestprof.json("ranks", run)["ranks"]:
        assert min(rank["startup"], rank["shutdown"]) > 0
        assert rank["startup"] + rank["wall"] + rank["shutdown"] <= whole - 0.299
    assert_work_is_on_its_rank(nestprof, run, run.stdout)


def test_singleton_is_rank_0_without_its_daemon(nestprof, job):
    run = nestprof.record(job[-1])
    assert run.stderr == ""
    info = facts(nestprof, run)
    assert (info["ranks"], info["processes"], info["complete"]) == (1, 1, True)
    assert_work_is_on_its_rank(nestprof, run, run.stdout)


@pytest.mark.parametrize("options", [[], ["--no-mpi"]])
@pytest.mark.in_turn("job")
def test_children_of_a_singleton_make_no_job(nestprof, job, options):
    run = nestprof.record(job[-1], "child", options=options)
    assert "MPI jobs" not in facts(nestprof, run)["text"]
    assert_work_is_on_its_rank(nestprof, run, run.stdout)


def test_jobs_of_a_script_add_up_by_rank(nestprof, job):
    line = shlex.join(job)
    run = nestprof.record("sh", "-c", f"{line}; {shlex.join(job[:-1])} true; {line}")
    info = facts(nestprof, run)
    assert (info["ranks"], info["complete"]) == (2, True)
    assert "2 MPI jobs" in info["text"]
    assert_work_is_on_its_rank(nestprof, run, run.stdout)


@pytest.mark.parametrize("backing", ["file", "snapshot"])
@pytest.mark.in_turn("job")
def test_output_variable_gives_one_run_for_each_job(nestprof, job, tmp_path, backing):
    settings = [f"LD_PRELOAD={support.RUNTIME}", f"NESTPROF_OUTPUT={tmp_path}/p"]
    command = [*job[:-1], "env", f"NESTPROF_BACKING={backing}", *settings, job[-1]]
    for _ in range(2):
        printed = support.execute(command).stdout
    assert facts(nestprof, "p.d")["ranks"] == 2
    assert_work_is_on_its_rank(nestprof, "p.d", printed)


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("abort", "rank 1 called MPI_Abort with code 3"),
        ("exit", "1 never reached MPI_Finalize"),
        ("kill", "1 killed without notice"),
    ],
)
def test_job_cut_short_has_one_warning(nestprof, job, ending, words):
    run = nestprof.record(*job, ending, check=False)
    info = facts(nestprof, run)
    assert (info["ranks"], info["complete"]) == (2, False)
    assert words in info["text"]
    assert info["text"].count("up to that point") == 1


SLURM_BATCH = {"SLURM_JOB_ID": 7, "SLURM_PROCID": 2, "SLURM_NTASKS": 4}
SLURM_STEP = SLURM_BATCH | {"SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 4}


@pytest.mark.parametrize(
    ("variables", "missing"),
    [
        (SLURM_BATCH, None),
        (SLURM_STEP | {"SLURM_PTY_PORT": 1}, "ranks 0-1, 3."),
        (SLURM_STEP | {"PMI_RANK": 0, "PMI_SIZE": 2, "PMI_JOBID": "6.0"}, "ranks 0-1, 3."),
        (SLURM_STEP | {"PMIX_RANK": 0, "PMIX_NAMESPACE": "slurm.pmix.6.0"}, "ranks 0-1, 3."),
        (SLURM_BATCH | {"PMI_RANK": 0, "PMI_SIZE": 2, "PMI_JOBID": "6.0"}, None),
        (SLURM_STEP | {"RANK": 0, "WORLD_SIZE": 2, "TORCHELASTIC_RUN_ID": "none"}, "rank 1."),
        (SLURM_STEP | {"FLUX_TASK_RANK": 0, "FLUX_JOB_SIZE": 2}, "rank 1."),
        (SLURM_STEP | {"ALPS_APP_PE": 2, "ALPS_APP_ID": 9}, "ranks 0-1, 3."),
        ({"RANK": 0, "WORLD_SIZE": 2}, None),
        (SLURM_STEP, "ranks 0-1, 3."),
        (SLURM_STEP | {"PMIX_RANK": 2}, "ranks 0-1, 3."),
        (SLURM_STEP | {"PMI_RANK": 0, "PMI_SIZE": 2}, "rank 1."),
        ({"MV2_COMM_WORLD_RANK": 1, "MV2_COMM_WORLD_SIZE": 2}, "rank 0."),
        ({"PALS_RANKID": 1}, "rank 0."),
        ({"PMI_RANK": "one"}, None),
    ],
)
def test_rank_comes_from_the_innermost_launcher(nestprof, tmp_path, variables, missing):
    settings = {"LD_PRELOAD": support.RUNTIME, "NESTPROF_OUTPUT": tmp_path / "p"}
    support.execute(["true"], env=variables | settings)
    info = facts(nestprof, "p.d")
    assert info["complete"] == (missing is None)
    assert missing is None or f"Missing: {missing}" in info["text"]


def test_mpi_inside_the_executable_is_explained(nestprof, build_program, job, tmp_path):
    source = tmp_path / "linked.c"
    source.write_text(
        '#include "burn.h"\n'
        "__attribute__((noinline)) int MPI_Barrier(void) { return burn(0.1) < 0; }\n"
        "int main(void) { return MPI_Barrier(); }\n"
    )
    run = nestprof.record(*job[:-1], build_program(source))
    assert "statically linked" in facts(nestprof, run)["text"]


def test_end_of_a_pipeline_is_no_loss(nestprof):
    run = nestprof.record("sh", "-c", "yes | head -n 1")
    assert (run.stdout, run.stderr) == ("y\n", "")
    assert facts(nestprof, run)["complete"]


def test_ranks_bound_to_one_core_get_a_warning(nestprof, job):
    *launcher, program = job
    run = nestprof.record(*launcher, "taskset", "-c", min(os.sched_getaffinity(0)), program)
    text = facts(nestprof, run)["text"]
    assert "Ranks outnumber cores: 2 ranks shared" in text
    assert "--rate 2000" in text
