"""Instructions per cycle and miss rates, from made-up profiles."""

import pytest

from made_events import made_events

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
    path = made_events(
        nestprof.directory / "lines.nprof",
        ["cycles", "instructions"],
        {3: (3000, 60, 100, 60), 4: (10, 1, 30, 1)},
        {3: (1000, 60, 900, 60), 4: (10, 1, 30, 1)},
    )
    lines = nestprof.json("lines", path, "solve")["rows"]
    assert {line["line"]: line["ratios"]["ipc"] for line in lines} == {3: 0.25, 4: None}
    assert "0.25" in nestprof("lines", path, "solve", check=True).stdout
