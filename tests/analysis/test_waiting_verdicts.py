"""`ranks`, `diff` and `scale` count polling, idle threads and time off the CPU."""

import pytest

MPIRUN = ["mpirun.openmpi", "--oversubscribe", "--bind-to", "none", "-n", "2"]


@pytest.fixture(scope="module")
def program(build_program, require):
    return build_program("waiting_ranks.c", ["-fopenmp"], require("mpicc.openmpi"))


@pytest.fixture(scope="module")
def sleepers(module_nestprof, program):
    return [
        module_nestprof.record(program, "alone", seconds, options=["--label", f"threads={threads}"])
        for seconds, threads in (("0", 1), ("1.5", 2))
    ]


@pytest.mark.parametrize("mode", ["poll", "nap"])
def test_polling_is_waiting(nestprof, program, mode):
    verdict = nestprof.json("ranks", nestprof.record(*MPIRUN, program, mode))
    assert (verdict["late_rank"], verdict["causes"][0]["name"]) == (1, "solve")
    assert 0.5 <= verdict["load_balance"] < 0.75


def test_ranks_that_work_in_turn_are_not_put_down_to_communication(nestprof, program):
    profile = nestprof.record(*MPIRUN, program, "chain")
    kinds = [found["kind"] for found in nestprof.json("report", profile)["diagnoses"]]
    # A busy machine lengthens the moments in which both are outside MPI.
    overlapped = nestprof.json("ranks", profile)["parallel_efficiency"] > 0.55
    assert overlapped or "communication" not in kinds


def test_parallel_efficiency_includes_the_threads(nestprof, program):
    profile = nestprof.record(*MPIRUN, "env", "OMP_WAIT_POLICY=passive", program, "threads")
    verdict = nestprof.json("ranks", profile)
    assert [rank["threads"] for rank in verdict["ranks"]] == [2, 2]
    assert verdict["thread_efficiency"] == pytest.approx(0.5, abs=0.15)
    factors = ("load_balance", "communication_efficiency", "thread_efficiency")
    balance, communication, threads = (verdict[factor] for factor in factors)
    assert verdict["parallel_efficiency"] == pytest.approx(balance * communication * threads)


def test_diff_names_a_regression_that_only_sleeps(nestprof, sleepers):
    diff = nestprof.json("diff", *sleepers)
    sleep = next(part for part in diff["budget"] if part["activity"] == "sleep")
    assert (diff["metric"], sleep["significant"], sleep["name"]) == ("cpu", True, "back_off")
    assert "in back_off" in " ".join(diff["findings"])


def test_scale_splits_its_loss_by_the_budget(nestprof, sleepers):
    scaling = nestprof.json("scale", *sleepers)
    first, last = scaling["runs"]
    parts = {key: seconds for key, seconds in last.items() if key.startswith("lost_")}
    assert sum(parts.values()) == pytest.approx(last["time"] - first["time"] / 2)
    assert parts["lost_sleep"] > 1
    assert scaling["rows"][0]["name"] == "back_off"
