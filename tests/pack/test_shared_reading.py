"""Forks and summaries shorten the work on a large profile, and no answer shows it."""

import json
import os
import re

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


def page_data(path):
    return json.loads(re.search(r'id="profile-data">(.*?)</script>', path.read_text(), re.S)[1])


def test_the_summaries_of_a_huge_job_change_nothing_in_its_page(nestprof, tmp_path):
    execute([support.BUILD / "bench" / "generate_run", tmp_path / "run", 1000, 10])
    nestprof("pack", "run", "-o", "job", check=True)
    packed = (tmp_path / "job").read_bytes()
    nestprof("html", "job", "-o", "stored.html", check=True)
    # A file that comes through a pipe is loaded whole, without its summaries.
    nestprof("html", "-", "-o", "piped.html", input=packed, text=False, check=True)
    stored, piped = (page_data(tmp_path / name) for name in ("stored.html", "piped.html"))
    for key in ("tree", "inverted", "calls", "graph", "timers", "ranks"):
        assert stored[key] == piped[key]
