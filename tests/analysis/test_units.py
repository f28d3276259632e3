"""Counts of an event are never shown as seconds."""

import pytest

from made_profiles import TICK, TIMER, Frame, Made, records
from support import ROOT


class MadeOfCycles(Made):
    def info(self):
        texts = self.texts
        metrics = [
            (texts["cycles"], texts["count"], 1000, 0),
            (texts["time"], texts["seconds"], TICK, 1),
            (texts["calls"], texts["count"], 1, 0),
            (texts["cells"], texts["count"], 1, 0),
        ]
        cost = records((texts["timer-cost"], texts["seconds/call"], 1e-6), numbers=[2])
        return b"\1" + records(*metrics, numbers=[2]) + records() + cost + records()


@pytest.fixture
def profile(nestprof):
    step = Frame("step", TIMER)
    samples = {(step, Frame("solve")): 900, (step, Frame("[nestprof]")): 100}
    made = MadeOfCycles(1, {(0, 0): samples}, {(0, 0): {(step,): (2000, 1000)}})
    return made.write(nestprof.directory / "cycles.nprof")


def test_cycles_in_the_runtime_are_not_the_timers_overhead(nestprof, profile):
    report = nestprof("report", profile, "--metric", "cycles", check=True).stdout
    assert "The timers' overhead is about 1.00 ms" in " ".join(report.split())


def test_cycles_are_not_the_time_of_the_run(nestprof, profile):
    def figures(*options):
        return {row["name"] for row in nestprof.json("timers", profile, *options)["globals"]}

    assert "time" in figures() and "time" not in figures("--metric", "cycles")


def test_cycles_less_cpu_seconds_are_no_time_off_the_cpu(nestprof):
    samples = {(rank, 0): {(Frame("solve"),): count} for rank, count in enumerate((10, 12))}
    made = MadeOfCycles(2, samples, dict.fromkeys(samples, {}))
    shown = nestprof("ranks", made.write(nestprof.directory / "job.nprof"), check=True).stdout
    assert "No function stands out" in " ".join(shown.split())


@pytest.mark.parametrize("options", [(), ("--under", "MPI_Send"), ("--exclude", "MPI_Send")])
@pytest.mark.parametrize("metric", ["page-faults", "calls", "bytes"])
def test_a_rank_has_one_total_of_a_count(nestprof, metric, options):
    job = (ROOT / "tests/fixtures/1.1.0/hybrid.nprof", "--metric", metric, *options)
    for row in nestprof.json("ranks", *job)["ranks"]:
        total = nestprof.json("top", *job, "--rank", row["rank"])["total"]
        assert row["wall"] == pytest.approx(total)
