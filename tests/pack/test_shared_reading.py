"""Forks share the work on a large profile, and no answer shows it."""

import os

import pytest

import support
from support import execute


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


@pytest.mark.parametrize(("ranks", "paths"), [(260, 30), (1, 60_000)])
def test_the_page_is_the_same_on_one_core(nestprof, tmp_path, ranks, paths):
    execute([support.BUILD / "bench" / "generate_run", tmp_path / "run", ranks, paths])
    nestprof("pack", "run", "-o", "job", check=True)
    pages = []
    for limit in (None, on_one_core):
        nestprof("html", "job", "--threshold", 0.1, "-o", "p.html", check=True, preexec_fn=limit)
        pages.append((tmp_path / "p.html").read_bytes())
    assert b'"inverted":{' in pages[0] and b"are gathered as" in pages[0]
    assert pages[0] == pages[1]
