"""Replays each fuzz target's seeds, and the inputs that once made it fail."""

import re

import pytest

from support import BUILD, ROOT, execute

REPLAY = BUILD / "fuzz" / "fuzz-replay"
FUZZ = ROOT / "tests" / "fuzz"
SEEDED = sorted(folder.name for folder in (FUZZ / "seeds").iterdir())


@pytest.mark.parametrize("target", SEEDED)
def test_stored_inputs_do_no_harm(target, tmp_path):
    inputs = sorted(FUZZ.glob(f"*/{target}/*"))
    done = execute([REPLAY, target, *inputs], env={"TMPDIR": tmp_path})
    assert done.stderr.splitlines() == [f"{path}: running" for path in inputs]


def test_every_target_has_seeds_and_every_finding_a_target():
    assert sorted(execute([REPLAY]).stdout.split()) == SEEDED
    assert {folder.name for folder in FUZZ.glob("findings/*")} <= set(SEEDED)


def test_every_reader_has_a_target():
    def readers(path):
        return set(re.findall(r"&reader_(\w+)", path.read_text()))

    assert readers(ROOT / "src/formats/readers.c") == readers(FUZZ / "targets.c") | {"nprof"}
