"""The ranks and metrics that a page holds for its menus."""

import json

import pytest

from made_walls import Thread, made_wall


@pytest.mark.parametrize("ranks", [2, 4])
def test_a_small_job_has_every_rank_in_every_metric(nestprof, tmp_path, ranks):
    seconds = {f"main > phase_{n % 20} > a_function_with_a_long_name_{n}": 1 for n in range(500)}
    threads = [Thread(seconds, rank=rank) for rank in range(ranks)]
    nestprof("html", made_wall(tmp_path / "made.nprof", *threads), "-o", "page.html", check=True)
    page = (tmp_path / "page.html").read_text()
    choices, size = json.JSONDecoder().raw_decode(page.partition('"choices":')[2].lstrip())
    held = {(each["rank"], each["metric"]) for each in choices["slices"]}
    pairs = {(rank, metric) for rank in range(ranks) for metric in ("cpu", "wall")}
    assert held == pairs | {(None, "wall")}
    assert 450_000 < size < 3_000_000
