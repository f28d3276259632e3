"""Stacks are whole with and without frame pointers and signed return addresses."""

from collections import defaultdict

import pytest

SHAPES = "leaves short_calls a_large_frame a_growing_frame stubs libc a_handler"
LEAFS_CALLERS = {"in_leaves", "in_a_large_frame", "in_a_growing_frame", "handler"}
FRAMES = {
    "frame_pointers": "-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer",
    "no_frame_pointers": "-fomit-frame-pointer",
}


def callers_in(nestprof, run):
    callers, path = defaultdict(set), []
    for row in nestprof.json("tree", run, "--threshold", 0, "--no-inline")["rows"]:
        path[row["depth"] :] = [row["name"]]
        callers[row["name"]].update(path[-2:-1])
    return callers


@pytest.mark.parametrize("protection", ["none", "standard", "pac-ret+leaf+b-key"])
@pytest.mark.parametrize("frames", FRAMES)
def test_stacks_are_whole(nestprof, build_program, emulator, frames, protection):
    program = build_program("frame_shapes.c", f"{FRAMES[frames]} -mbranch-protection={protection}")
    run = nestprof.record(program, options=["--rate", 1000])
    assert run.stdout == f"{emulator.page_size} {int(protection != 'none')}\n"
    assert nestprof.json("info", run)["whole_stacks"] >= 0.99
    # A stack can reach main and still skip a caller, as when the link register is ignored.
    callers = callers_in(nestprof, run)
    assert callers["leaf"] - {"is_signed"} == LEAFS_CALLERS
    assert callers["branch"] <= {"in_short_calls", "branch"}
    for shape in SHAPES.split():
        assert callers[f"in_{shape}"] == {"main"}, shape


def test_lazy_binding_keeps_its_callers(nestprof, build_program, emulator):
    program = build_program("bound_again.c", "-Wl,-z,lazy")
    callers = callers_in(nestprof, nestprof.record(program, env={"LD_BIND_NOT": "1"}))
    assert any(name.startswith("ld-linux") and "binds" in callers[name] for name in callers)
    assert callers["binds"] == {"main"}
