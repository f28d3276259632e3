"""Anonymous mappings are heap as far as they are used, and Python's objects come through them."""

import json
import random
import signal
import struct

import pytest

from jobs import Job, wait_until
from support import BINARY, ROOT, require

MB = 1 << 20
OBJECTS = ROOT / "tests" / "runtime" / "programs" / "python_objects.py"


def totals(nestprof, profile, metric):
    return {
        name: row["total"] or 0 for name, row in nestprof.rows(profile, "--metric", metric).items()
    }


@pytest.mark.parametrize("allocator", [None, "libtcmalloc_minimal"])
def test_mappings_count_as_far_as_they_are_used(nestprof, build_program, allocator):
    flags = [f"-l{require(allocator).removeprefix('lib')}"] if allocator else []
    recording = nestprof.record(build_program("mapped_memory.c", flags), "in_every_way")
    live = totals(nestprof, recording, "heap-live")
    exact = {"kept": 12, "holed": 10, "given_back": 3, "grown": 8, "partly_touched": 6}
    exact |= {"through_malloc": 20, "unmapped": 0, "untouched": 0, "from_a_file": 0}
    assert {name: live.get(name, 0) / MB for name in exact} == exact
    assert live["many_small"] == pytest.approx(16 * MB, rel=0.1)  # chosen evenly, not by chance
    assert totals(nestprof, recording, "heap-allocated")["unmapped"] == 40 * MB


def test_python_objects_are_under_their_functions(nestprof, each_python):
    recording = nestprof.record(each_python, OBJECTS)
    live = totals(nestprof, recording, "heap-peak")
    sizes = dict(line.split() for line in recording.stdout.splitlines())
    if sizes.pop("allocator") == "mimalloc":  # whose reservation is nobody's memory
        assert nestprof.json("top", recording, "--metric", "heap-peak")["total"] < 200 * MB
        return
    for name, size in sizes.items():
        assert live[name] == pytest.approx(int(size), abs=4 * MB), name


def test_peak_and_holders_survive_a_kill(nestprof, build_program, soaking):
    program = build_program("mapped_memory.c")
    counter = nestprof.directory / "steps"

    def steps():
        return struct.unpack("l", counter.read_bytes())[0]

    chance = random.Random(18)
    for turn in range(20 if soaking else 2):
        counter.write_bytes(struct.pack("l", 0))
        command = (BINARY, "run", "-q", "-o", f"{turn}.nprof", program, "until_killed", counter)
        with Job(command, nestprof.directory) as job:
            wait_until(lambda moment=chance.randrange(170, 280): steps() >= moment)  # noqa: B008
            job.signal_all(signal.SIGKILL)
        each = steps() * 1e6
        peak = totals(nestprof, f"{turn}.nprof.d", "heap-peak")
        assert peak["main"] == pytest.approx(3 * each, rel=0.1)
        for name in ("small_blocks", "large_blocks", "mappings"):
            assert peak[name] == pytest.approx(each, rel=0.1), name


def test_touched_pages_are_counted_while_the_program_runs(nestprof, build_program):
    program = build_program("mapped_memory.c")

    def is_counted():
        shown = nestprof("top", "live.nprof.d", "--metric", "heap-live", "--format", "json")
        return shown.returncode == 0 and json.loads(shown.stdout)["total"] >= 6 * MB

    command = (BINARY, "run", "-q", "-o", "live.nprof", program, "touches_and_runs_on")
    with Job(command, nestprof.directory) as job:
        wait_until(is_counted)
        job.signal_all(signal.SIGKILL)
    assert totals(nestprof, "live.nprof.d", "heap-peak")["partly_touched"] == 6 * MB
