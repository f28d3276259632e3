"""`--by process` and `--by rank`."""

import json
import sys

import pytest

from made_walls import Thread, made_wall

SLEEP = "main > libc.so.6:usleep > [sleep]"

POOL = """
import json, multiprocessing, os, sys, time, zlib

def task(seconds):
    noise, end = os.urandom(100_000), time.process_time() + seconds
    while time.process_time() < end:
        zlib.compress(noise)
    return os.getpid(), time.process_time()

if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        print(json.dumps(sorted(pool.map(task, [0.2, 0.05, 0.1], 1))))
        if sys.argv[2] == "join":
            pool.close()
            pool.join()
"""


@pytest.fixture
def profile(tmp_path):
    return made_wall(
        tmp_path / "made.nprof",
        Thread({"main > read": 1, SLEEP: 3}),
        Thread({"main > solve": 2}, process=7, name="worker"),
        Thread({"main > solve": 1, "main > read": 0.5}, process=7),
        Thread({"main > solve": 4}, process=3, name="worker"),
        Thread({"main > read": 3}, rank=1),
    )


def selves(nestprof, *words):
    document = nestprof.json(*words)
    return {row["name"]: round(row["self"], 6) for row in document["rows"]}


def test_a_process_has_all_its_threads(nestprof, profile):
    by_process = ["top", profile, "--by", "process"]
    first, second, third = "process 0 (solver)", "process 1 (worker)", "process 2 (worker)"
    assert selves(nestprof, *by_process, "--rank", 0) == {first: 1, second: 3.5, third: 4}
    assert selves(nestprof, *by_process) == {first: 2, second: 1.75, third: 2}
    assert selves(nestprof, *by_process, "--stat", "max") == {first: 3, second: 3.5, third: 4}
    assert selves(nestprof, *by_process, "--rank", 0, "--thread", 3) == {third: 4}
    assert selves(nestprof, *by_process, "--rank", 0, "--under", "read")[second] == 0.5
    assert selves(nestprof, *by_process, "--rank", 0, "--metric", "wall")[first] == 4
    assert "process 1 (worker, pid 1007)" in nestprof.rows(
        *by_process[1:], "--rank", 0, "--full-names"
    )


def test_ranks_are_shares_of_their_sum(nestprof, profile):
    for view in ("top", "tree"):
        assert selves(nestprof, view, profile, "--by", "rank") == {"rank 0": 8.5, "rank 1": 3}
    assert nestprof.json("top", profile, "--by", "rank")["total"] == pytest.approx(11.5)


@pytest.mark.parametrize("group", ["process", "rank"])
def test_other_views_take_them_or_say_why_not(nestprof, profile, group):
    for words in (["report"], ["ranks"], ["diff", profile]):
        assert nestprof(*words, profile, "--by", group).returncode == 0, words
    refused = nestprof("callers", profile, "solve", "--by", group)
    assert refused.returncode == 2
    assert f"top --by {group}" in refused.stderr


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
@pytest.mark.parametrize("ending", ["with", "join"])
def test_a_pool_is_a_normal_run_with_a_row_for_each_worker(nestprof, method, ending):
    (nestprof.directory / "pool.py").write_text(POOL)
    run = nestprof.record(sys.executable, "pool.py", method, ending)
    rows = nestprof.rows(run, "--by", "process", "--full-names")
    for pid, cpu in dict(json.loads(run.stdout)).items():
        (row,) = [row for name, row in rows.items() if name.endswith(f"pid {pid})")]
        assert row["self"] == pytest.approx(cpu, abs=0.1)
    info = nestprof.json("info", run)
    warnings = " ".join(info["warnings"])
    assert "killed" not in warnings
    # Python's resource tracker ends after the program, and on a busy machine `run` may not wait.
    assert info["complete"] or (method != "fork" and "still running" in warnings)
