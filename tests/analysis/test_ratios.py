"""Instructions per cycle and miss rates, from made-up profiles."""

import pytest

from made_profiles import FUNCTION, SELF, Frame, Made, container, records
from made_profiles import SAMPLES as SAMPLE_COUNTS

# Samples and their period, by function and event.
SAMPLES = {
    "dense": {"cycles": (100, 1000), "instructions": (150, 2000)},
    "chase": {
        "cycles": (200, 1000),
        "instructions": (100, 500),
        "cache-references": (100, 40),
        "cache-misses": (100, 30),
    },
    "rare": {"cycles": (100, 1000), "instructions": (99, 1000)},
}


def made(nestprof, scopes=None):
    path = nestprof.directory / "perf.txt"
    path.write_text(
        "".join(
            f"app 7 1.000000: {period} {event}:{(scopes or {}).get(event, 'u')}:\n"
            f"\t 1{len(name)}0 {name}+0x1 (/bin/app)\n  app.c:{ord(name[0])}\n"
            "\t 2000 main+0x1 (/bin/app)\n  app.c:1\n\n" * count
            for name, events in SAMPLES.items()
            for event, (count, period) in events.items()
        )
    )
    return path


EXPECTED = {
    "dense": {"ipc": 3, "cache_miss_rate": None},
    "chase": {"ipc": 0.25, "cache_miss_rate": 0.75},
    "rare": {"ipc": None, "cache_miss_rate": None},
    "main": {"ipc": None, "cache_miss_rate": None},
}


@pytest.mark.parametrize("metric", ["cycles:u", "instructions:u"])
def test_ratios_need_samples_enough(nestprof, metric):
    rows = nestprof.rows(made(nestprof), "--metric", metric)
    assert {name: rows[name]["ratios"] for name in EXPECTED} == EXPECTED


def test_ratios_are_columns(nestprof):
    profile = made(nestprof)
    assert list(nestprof.rows(profile, "--where", "ipc < 1")) == ["chase"]
    assert list(nestprof.rows(profile, "--where", "cache_miss_rate > 50%")) == ["chase"]
    text = nestprof("top", profile, check=True).stdout
    assert all(word in text for word in ("IPC", "cache miss", "0.25", "75.0%")), text
    nestprof("html", profile, "-o", "page.html", check=True)
    assert '"IPC"' in (nestprof.directory / "page.html").read_text()


def test_events_of_different_scopes_make_no_pair(nestprof):
    rows = nestprof.rows(made(nestprof, {"instructions": "k"}))
    assert rows["chase"]["ratios"] == {"cache_miss_rate": 0.75}


def test_each_line_has_its_ratio_over_all_ranks(nestprof):
    load, add = (
        (Frame(name="solve", kind=FUNCTION, module="app", file="app.c", line=line),)
        for line in (3, 4)
    )
    # Cycles and their samples, then instructions and theirs.
    cells = [
        {load: (3000, 60, 100, 60), add: (10, 1, 30, 1)},
        {load: (1000, 60, 900, 60), add: (10, 1, 30, 1)},
    ]
    profile = Made(2, samples={(0, 0): {}, (1, 0): {}})
    table = profile.table([(m, role) for m in (0, 1) for role in (SELF, SAMPLE_COUNTS)], cells)
    metrics = [
        (profile.text(name), profile.text("count"), 1, 0) for name in ("cycles", "instructions")
    ]
    info = b"\1" + records(*metrics, numbers=[2]) + records() * 3
    shared = [(b"CODE", profile.code()), (b"RANK", profile.places()), (b"INFO", info)]
    text = b"".join(word.encode() + b"\0" for word in profile.texts)
    path = nestprof.directory / "lines.nprof"
    path.write_bytes(container([(b"TEXT", text), *shared, *table], 2))
    lines = nestprof.json("lines", path, "solve")["rows"]
    assert {line["line"]: line["ratios"]["ipc"] for line in lines} == {3: 0.25, 4: None}
    assert "0.25" in nestprof("lines", path, "solve", check=True).stdout
