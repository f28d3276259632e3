"""The report explains a large [nestprof], where there are no timers to blame."""

import pytest

from made_heaps import MIB, Held
from made_walls import Thread, made_wall


@pytest.mark.parametrize(
    ("seconds", "has_heap", "is_explained"),
    [(1, True, True), (0.1, True, False), (1, False, False)],
)
def test_the_heaps_walks_are_named_with_their_cure(nestprof, seconds, has_heap, is_explained):
    thread = Thread({"main > solve": 9, "main > grow > libnestprof.so:[nestprof]": seconds})
    heap = [Held("main > grow", live=MIB)] * has_heap
    profile = made_wall(nestprof.directory / "p.nprof", thread, heap=heap)
    report = " ".join(nestprof("report", profile, check=True).stdout.split())
    assert ("The profiler's overhead is about 1.00 s" in report) == is_explained
    assert ("`run --no-heap`" in report) == is_explained
