"""A stored summary is used only by the version of the analysis that made it."""

import hashlib
import json
import re
import struct
from pathlib import Path

import pytest

import support
from support import execute

STORED = support.ROOT / "tests" / "fixtures" / "v1" / "summarised.nprof"
PINNED = Path(__file__).with_name("summaries.json")
HEADER = support.ROOT / "src" / "analysis" / "engine" / "rank_pass.h"


def sections(data):
    """The type, first rank, start and end of each."""
    (count,) = struct.unpack_from("<I", data, len(data) - 16)
    start = 16
    for kind, _, _, first, _, _, size, _ in struct.iter_unpack(
        "<4s7I", data[-16 - 32 * count : -16]
    ):
        yield kind, first, start, start + size
        start += size


def varints(data):
    value = shift = 0
    for byte in data:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield value
            value = shift = 0


def last_records(index, count):
    """The keys, which end the index as two fields of differences."""
    numbers = list(varints(index))[-2 * count :]
    halves = []
    for field in (numbers[:count], numbers[count:]):
        value = 0
        halves.append([value := (value + (n >> 1 ^ -(n & 1))) % 2**32 for n in field])
    return [f"{high:08x}{low:08x}" for low, high in zip(*halves, strict=True)]


@pytest.fixture
def results(nestprof, require, tmp_path):
    """A digest of each summary that the stored cells give today, by its key."""
    nestprof("convert", STORED, "--to", "nprof", "-o", "p", check=True)
    data, found = (tmp_path / "p").read_bytes(), {b"SUMM": [], b"INDX": []}
    for kind, _, start, end in sections(data):
        if kind in found:
            expand = [require("zstd"), "-dc"]
            found[kind].append(execute(expand, input=data[start:end], text=False).stdout)
    digests = [hashlib.sha256(summary).hexdigest()[:16] for summary in found[b"SUMM"]]
    assert digests
    return dict(zip(last_records(found[b"INDX"][0], len(digests)), digests, strict=True))


def test_results_change_only_with_the_version(results, request):
    pinned = json.loads(PINNED.read_text())
    version = int(re.search(r"#define ANALYSIS_VERSION (\d+)", HEADER.read_text())[1])
    changed = [key for key in results if pinned["results"].get(key, results[key]) != results[key]]
    assert not changed, f"stored summaries would give stale answers: raise the version in {HEADER}"
    now = {"version": version, "results": results}
    if request.config.getoption("update_golden"):
        PINNED.write_text(json.dumps(pinned := now, indent=2) + "\n")
    assert now == pinned, "the passes have new keys, which is safe: run with --update-golden"


@pytest.mark.parametrize("view", ["report", "top", "timers", "ranks"])
def test_summaries_of_the_first_release_are_passed_over(nestprof, tmp_path, view):
    data = bytearray(STORED.read_bytes())
    piped = nestprof(view, "-", "--format", "json", input=bytes(data), text=False, check=True)
    answer = nestprof(view, STORED, "--format", "json", check=True).stdout
    assert answer.replace(str(STORED), "-") == piped.stdout.decode()
    # Summaries would hide the damage, as these ranks are neither the first nor the late one.
    for kind, first, start, end in sections(bytes(data)):
        data[(start + end) // 2] ^= kind == b"SERS" and first == 160
    (tmp_path / "p").write_bytes(data)
    done = nestprof(view, "p")
    assert done.returncode == 2 and "damaged" in done.stderr
