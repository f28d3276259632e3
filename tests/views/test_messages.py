"""`messages` on generated runs, whose pairs are known, and on profiles that have none."""

import csv
import io
from collections import Counter

import pytest

from support import BUILD, ROOT, execute

ROOM = 512  # peers of a rank


def generated(folder, ranks):
    execute([BUILD / "bench" / "generate_run", folder / f"{ranks}.nprof.d", ranks, 10])
    return folder / f"{ranks}.nprof.d"


def planned(ranks):
    """(from, to, messages, bytes of each), in the order of bench/generator/messages.h."""
    for rank in range(ranks):
        for step in (-1, 1, -16, 16, -256, 256):
            if 0 <= rank + step < ranks:
                yield rank, rank + step, 4, 8 * (1000 + rank % 100)
    yield from ((0, peer, 1, 8) for peer in range(1, ranks))


def planned_pairs(ranks):
    messages, volume = Counter(), Counter()
    for sender, receiver, count, size in planned(ranks):
        messages[sender, receiver] += count
        volume[sender, receiver] += count * size
    return {pair: (messages[pair], volume[pair]) for pair in messages}


def pairs_of(document):
    return {(row["from"], row["to"]): (row["messages"], row["bytes"]) for row in document["pairs"]}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return generated(tmp_path_factory.mktemp("messages"), 20)


def test_peers_without_room_are_counted_in_the_total(nestprof):
    ranks = ROOM + 20
    nestprof("pack", generated(nestprof.directory, ranks), "-o", "large.nprof", check=True)
    shown, expected = nestprof.json("messages", "large.nprof"), planned_pairs(ranks)
    assert shown["total"] == {
        "messages": sum(messages for messages, _ in expected.values()),
        "bytes": sum(volume for _, volume in expected.values()),
    }
    for peer in range(ROOM + 1, ranks):
        del expected[0, peer]
    assert pairs_of(shown) == expected
    assert shown["unlisted"] == {"messages": 19, "bytes": 19 * 8}
    assert any("19 messages (152 B) in no pair" in line for line in shown["warnings"])
    assert sum(size["messages"] for size in shown["sizes"]) == shown["total"]["messages"]


def test_options_choose_senders_and_rows(nestprof, small):
    whole = nestprof.json("messages", small)
    assert pairs_of(whole) == planned_pairs(20)
    assert whole["sizes"] == [{"up_to": 8, "messages": 19}, {"up_to": 8192, "messages": 4 * 46}]
    volumes = [row["bytes"] for row in whole["pairs"]]
    assert volumes == sorted(volumes, reverse=True)
    few = nestprof.json("messages", small, "-n", 3)
    assert (few["pairs"], few["total"]) == (whole["pairs"][:3], whole["total"])
    one = nestprof.json("messages", small, "--rank", 17)
    assert set(pairs_of(one)) == {(17, 1), (17, 16), (17, 18)}
    assert one["sizes"] == [{"up_to": 8192, "messages": 12}]
    assert "no rank 20" in nestprof("messages", small, "--rank", 20).stderr
    assert "whole ranks" in nestprof("messages", small, "--under", "Solve", check=True).stderr


def test_runs_add_up(nestprof, small):
    doubled = {pair: (2 * count, 2 * size) for pair, (count, size) in planned_pairs(20).items()}
    nestprof("pack", small, "-o", "copy.nprof", check=True)
    assert pairs_of(nestprof.json("messages", small, "copy.nprof")) == doubled


def test_text_and_csv(nestprof, small):
    text = " ".join(nestprof("messages", small, check=True).stdout.split())
    assert "in 203 point-to-point messages, between 63 pairs" in text
    assert "Collectives and one-sided calls are not in the pairs" in text
    assert "Pairs: 20 of 63" in text
    rows = csv.DictReader(io.StringIO(nestprof("messages", small, "--format", "csv").stdout))
    figures = [{key: int(value) for key, value in row.items()} for row in rows]
    assert pairs_of({"pairs": figures}) == planned_pairs(20)


def test_an_older_profile_has_unknown_totals(nestprof):
    shown = nestprof.json("messages", ROOT / "tests" / "fixtures" / "v1" / "flame.nprof")
    assert (shown["pairs"], shown["total"]) == ([], {"messages": None, "bytes": None})
    assert any("no messages between ranks" in line for line in shown["warnings"])
