"""Reading speedscope's JSON."""

import json

import pytest

FRAMES = [
    {"name": "main", "file": "a.py", "line": 3, "col": None},
    {"name": "work", "file": "a.py", "line": 7},
    {"name": "work", "file": "a.py", "line": 8},
]


def document(*profiles):
    return json.dumps({"profiles": profiles, "shared": {"frames": FRAMES}}, indent=1)


def sampled(unit="seconds", samples=([0, 1], [0, 2], [0], []), weights=(1, 2, 4, 0.5)):
    return {"type": "sampled", "name": "one", "unit": unit, "samples": samples, "weights": weights}


def evented(*events, end=15):
    events = [dict(zip(("type", "frame", "at"), event, strict=True)) for event in events]
    span = {"startValue": 5, "endValue": end}
    return {"type": "evented", "name": "two", "unit": "seconds", "events": events} | span


EVENTS = [("O", 0, 5), ("O", 1, 6), ("C", 1, 9), ("C", 0, 15)]


def figures(nestprof, text, *options):
    rows = nestprof.json("top", "-", *options, input=text)["rows"]
    return {row["name"]: pytest.approx((row["self"], row["total"])) for row in rows}


@pytest.mark.parametrize(
    ("unit", "scale"),
    [("none", 1), ("bytes", 1), ("seconds", 1)]
    + [("milliseconds", 1e-3), ("microseconds", 1e-6), ("nanoseconds", 1e-9)],
)
def test_samples_in_each_unit(nestprof, unit, scale):
    expected = {"main": (4, 7), "work": (3, 3), "[no stack]": (0.5, 0.5)}
    assert figures(nestprof, document(sampled(unit))) == {
        name: (self * scale, total * scale) for name, (self, total) in expected.items()
    }


def test_profiles_are_threads_whatever_their_type_and_unit(nestprof):
    text = "\ufeff" + document(sampled("milliseconds"), evented(*EVENTS), sampled("bytes"))
    assert figures(nestprof, text, "--thread", 1) == {"main": (7, 10), "work": (3, 3)}
    assert figures(nestprof, text)["work"] == (3.003, 3.003)
    assert figures(nestprof, text, "--metric", "space")["work"] == (3, 3)


@pytest.mark.parametrize(
    ("profile", "warning"),
    [(evented(*EVENTS, end=45), "No frame is open in 75%"), (evented(*EVENTS[:3]), "never closed")],
)
def test_what_events_do_not_cover_is_told(nestprof, profile, warning):
    assert warning in nestprof.json("top", "-", input=document(profile))["warnings"][0]


def test_our_own_file_comes_back(nestprof):
    stacks = "main;solve 30\nmain;solve;dot 12\nmain 1\n"
    nestprof("convert", "-", "--to", "speedscope", "-o", "f.json", input=stacks, check=True)
    text = (nestprof.directory / "f.json").read_text()
    assert figures(nestprof, text) == {"main": (1, 43), "solve": (30, 42), "dot": (12, 12)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (document(sampled())[:-30], "the file is cut short"),
        (document(sampled()).replace("0.5", "0,5x"), "this is not valid JSON"),
        (document(sampled("furlongs")), "profiles[0]: 'furlongs' is not"),
        (document(sampled(weights=[1])), "a weight for each"),
        (document(sampled(samples=[[3]], weights=[1])), "samples[0]: a frame is not one of the 3"),
        (document(sampled(samples=[[0]], weights=[-1])), "samples[0]: its weight"),
        (document(evented(("O", 0, 5), ("C", 1, 6))), "events[1]: it closes a frame"),
        (document(evented(("C", 0, 5))), "events[0]: it closes a frame"),
        (document(evented(("O", 0, 5), ("C", 0, 4))), "events[1]: its time"),
        (document(), "no samples and no events"),
    ],
    ids=range(10),
)
def test_a_damaged_file_is_refused(nestprof, text, message):
    done = nestprof("top", "-", input=text)
    assert done.returncode == 2 and message in done.stderr
