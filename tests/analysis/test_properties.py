"""What must hold of any profile, on seeded random ones. The expected values are worked out here."""

import itertools
import json
import os
import re
from collections import Counter

import pytest

from made_profiles import (
    FUNCTION,
    MPI,
    SAMPLE,
    STAGE,
    TICK,
    TIMER,
    Frame,
    Made,
    plain_names,
    random_profile,
)

SEEDS = pytest.mark.parametrize("seed", range(int(os.environ.get("PROPERTY_SEEDS", "6"))))
GROUPINGS = ["function", "line", "file", "class", "module", "timer", "stage", "thread"]
STATISTICS = {"sum": sum, "max": max, "min": min, "mean": lambda values: sum(values) / len(values)}
ODD = ["ns::Grid<{}, 2>::at", "größe_{}", "two words{}x", "a&b<{}>", "{}=x+y", "名前{}", "it's{}x"]


def odd_names(kind, count):
    """Awkward, but such that the formats of stacks need not change them."""
    return [ODD[index].format(name) for index, name in enumerate(plain_names(kind, count))]


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-9)


def functions(path):
    return tuple(frame.name for frame in path if frame.kind == FUNCTION)


def steps(grouping, path, thread):
    """The rows that a sample passes through, outermost first."""
    code = [frame for frame in path if frame.kind == FUNCTION]
    timed = [frame.name for frame in path if frame.kind != FUNCTION]
    return {
        "function": [frame.name for frame in code],
        "no-inline": [frame.name for frame in code if not frame.inlined],
        "line": [f"{frame.name} {frame.file}:{frame.line}" for frame in code],
        "file": [frame.file for frame in code],
        "class": [frame.name.rpartition("::")[0] or "[no class]" for frame in code],
        "module": [frame.module for frame in code],
        "timer": timed or ["[outside timers]"],
        "stage": [frame.name for frame in path if frame.kind == STAGE] or ["[outside stages]"],
        "thread": [thread],
    }[grouping]


def samples_of(*made):
    for one in made:
        for (rank, thread), paths in one.samples.items():
            for path, count in paths.items():
                yield rank, thread, path, count * SAMPLE


def expected_top(samples, grouping="function"):
    own, total = Counter(), Counter()
    for _, thread, path, seconds in samples:
        rows = steps(grouping, path, thread)
        own[rows[-1]] += seconds
        for row in set(rows):
            total[row] += seconds
    return {name: own[name] for name in total}, dict(total)


def expected_tree(samples, key=functions):
    total = Counter()
    for _, _, path, seconds in samples:
        names = key(path)
        for end in range(len(names)):
            total[names[: end + 1]] += seconds
    return dict(total)


def column(document, name):
    values = {row["name"]: row[name] for row in document["rows"]}
    assert len(values) == len(document["rows"])
    return values


def by_path(document, name="total"):
    values, path = {}, ()
    for row in document["rows"]:
        path = (*path[: row["depth"]], row["name"])
        assert path not in values
        values[path] = row[name]
    return values


def self_sum(document):
    return sum(row["self"] or 0 for row in document["rows"])


def tree(nestprof, *arguments):
    return nestprof.json("tree", *arguments, "--threshold", 0)


@SEEDS
def test_top_under_every_grouping(nestprof, tmp_path, seed):
    made = random_profile(seed, odd_names)
    profile = made.write(tmp_path / "p")
    whole = sum(seconds for *_, seconds in samples_of(made))
    for grouping in [*GROUPINGS, "no-inline"]:
        option = ["--no-inline"] if grouping == "no-inline" else ["--by", grouping]
        mean = nestprof.json("top", profile, *option)
        assert self_sum(mean) == close(mean["total"]) == whole / made.ranks, grouping
        top = nestprof.json("top", profile, *option, "--stat", "sum")
        own, total = expected_top(samples_of(made), grouping)
        if grouping == "thread":
            assert sorted(row["self"] for row in top["rows"]) == close(sorted(own.values()))
        else:
            assert column(top, "self") == close(own), grouping
            assert column(top, "total") == close(total), grouping


@SEEDS
def test_ranks_are_reduced_after_adding_up(nestprof, tmp_path, seed):
    made = random_profile(seed, ranks=3)
    profile = made.write(tmp_path / "p")
    ranks = [expected_top(s for s in samples_of(made) if s[0] == rank)[1] for rank in range(3)]
    for statistic, reduce in STATISTICS.items():
        top = nestprof.json("top", profile, "--stat", statistic)
        for name, total in column(top, "total").items():
            assert total == close(reduce([rank.get(name, 0) for rank in ranks])), statistic


@SEEDS
@pytest.mark.parametrize("inverted", [False, True])
def test_trees(nestprof, tmp_path, seed, inverted):
    made = random_profile(seed, odd_names)
    options = [made.write(tmp_path / "p"), "--stat", "sum", *["--inverted"] * inverted]
    whole = sum(seconds for *_, seconds in samples_of(made))
    expected = expected_tree(samples_of(made), lambda path: functions(path)[:: 1 - 2 * inverted])
    assert by_path(tree(nestprof, *options)) == close(expected)
    for grouping, threshold in itertools.product(GROUPINGS[:-1], [0, 10]):
        shown = nestprof.json("tree", *options, "--by", grouping, "--threshold", threshold)
        outermost = sum(row["total"] for row in shown["rows"] if row["depth"] == 0)
        assert [self_sum(shown), outermost, shown["total"]] == close([whole] * 3), grouping


@SEEDS
def test_under_and_exclude_keep_the_right_samples(nestprof, tmp_path, seed):
    made = random_profile(seed)
    profile = made.write(tmp_path / "p")
    for option, name in itertools.product(["--under", "--exclude"], ["function1", "timer1"]):
        kept = [
            sample
            for sample in samples_of(made)
            if any(frame.name == name for frame in sample[2]) == (option == "--under")
        ]
        top = nestprof.json("top", profile, option, name, "--stat", "sum")
        assert self_sum(top) == close(top["total"]) == sum(sample[3] for sample in kept)


def expected_timers(*made):
    """Seconds and calls by path, summed over ranks of one thread each."""
    seconds, calls = Counter(), Counter()
    for one in made:
        for paths in one.timers.values():
            for path, (ticks, count) in paths.items():
                names = tuple(frame.name for frame in path)
                seconds[names] += ticks * TICK
                calls[names] += count
    return dict(seconds), dict(calls)


def timed_rows(document):
    return {"rows": [row for row in document["rows"] if row["kind"] != "other"]}


@SEEDS
def test_timers_add_up(nestprof, tmp_path, seed):
    made = random_profile(seed, odd_names, threads=1)
    options = [made.write(tmp_path / "p"), "--metric", "time", "--stat", "sum"]
    seconds, calls = expected_timers(made)
    shown = tree(nestprof, *options)
    assert by_path(timed_rows(shown)) == close(seconds)
    assert by_path(timed_rows(shown), "calls") == calls
    views = [["tree"], ["tree", "--inverted"], *(["top", "--by", by] for by in GROUPINGS)]
    for view in views:
        shown = nestprof.json(*view, *options)
        assert self_sum(shown) == close(shown["total"]), view


@SEEDS
def test_own_format_keeps_everything(nestprof, tmp_path, seed):
    random_profile(seed, odd_names).write(tmp_path / "a")
    nestprof("convert", "a", "--to", "nprof", "-o", "b", check=True)
    nestprof("convert", "b", "--to", "nprof", "-o", "c", check=True)
    assert (tmp_path / "b").read_bytes() == (tmp_path / "c").read_bytes()
    for view in (["info"], ["ranks"], ["timers"], ["tree", "--by", "line", "--thread", 0]):
        assert nestprof.json(*view, "a") == nestprof.json(*view, "b")


def convert(nestprof, made, to, *options):
    made.write(nestprof.directory / "p")
    output = "out/" if to == "simpleprofiler" else "out"
    nestprof("convert", "p", "--to", to, "-o", output, *options, check=True)
    path = nestprof.directory / "out"
    return min(path.iterdir()) if path.is_dir() else path


@SEEDS
@pytest.mark.parametrize(("to", "unit"), [("folded", 1e-6), ("pprof", 1), ("simpleprofiler", 1)])
def test_paths_survive_conversion(nestprof, seed, to, unit):
    made = random_profile(seed, odd_names)
    found = by_path(tree(nestprof, convert(nestprof, made, to, "--stat", "sum")))
    assert {path: value * unit for path, value in found.items()} == close(
        expected_tree(samples_of(made))
    )


@SEEDS
@pytest.mark.parametrize("grouping", ["line", "module", "no-inline"])
def test_pprof_keeps_places(nestprof, seed, grouping):
    made = random_profile(seed, odd_names)
    option = ["--no-inline"] if grouping == "no-inline" else ["--by", grouping]
    top = nestprof.json("top", convert(nestprof, made, "pprof", "--stat", "sum"), *option)
    own = expected_top(samples_of(made), grouping)[0]
    assert column(top, "self") == close(own)


@SEEDS
def test_speedscope_holds_the_paths(nestprof, seed):
    made = random_profile(seed, odd_names)
    document = json.loads(convert(nestprof, made, "speedscope", "--stat", "sum").read_text())
    names = [frame["name"] for frame in document["shared"]["frames"]]
    (profile,) = document["profiles"]
    samples = [
        (0, 0, tuple(names[index] for index in stack), weight * 1e-9)
        for stack, weight in zip(profile["samples"], profile["weights"], strict=True)
    ]
    assert expected_tree(samples, tuple) == close(expected_tree(samples_of(made)))


@SEEDS
def test_callgrind_keeps_self_and_total(nestprof, seed):
    made = random_profile(seed, odd_names)
    top = nestprof.json("top", convert(nestprof, made, "callgrind", "--stat", "sum"))
    own, total = expected_top(samples_of(made))
    unit = sum(own.values()) / top["total"]
    assert unit in (close(1), close(1e-9))
    found = Counter()
    for row in top["rows"]:
        found[re.sub(r"'\d+$", "", row["name"])] += row["self"] * unit
        if row["name"] in total and row["total"] is not None:
            assert row["total"] * unit == close(total[row["name"]])
    assert dict(found) == close(own)


def test_a_cycle_in_which_stacks_start_has_no_single_entry(nestprof):
    stacks = {"mab": 1, "bca": 100}
    paths = {tuple(map(Frame, stack)): count for stack, count in stacks.items()}
    made = Made(1, {(0, 0): paths}, {(0, 0): {}})
    assert nestprof.rows(convert(nestprof, made, "callgrind"))["a"]["total"] is None


@pytest.mark.parametrize("name", ["n=2", "step: solve", "a b c d e", "//a"])
def test_a_lone_folded_name_is_not_taken_for_prose(nestprof, name):
    made = Made(1, {(0, 0): {(Frame(name),): 1, (Frame("a"), Frame("b")): 2}}, {(0, 0): {}})
    assert nestprof.json("top", convert(nestprof, made, "folded"))["total"] == 30000


@SEEDS
def test_petsc_xml_keeps_the_timers(nestprof, seed):
    made = random_profile(seed, odd_names, threads=1)
    converted = convert(nestprof, made, "petsc-xml", "--threshold", 0)
    means = {path: value / made.ranks for path, value in expected_timers(made)[0].items()}
    assert by_path(timed_rows(tree(nestprof, converted))) == pytest.approx(means, rel=1e-4)


@SEEDS
def test_petsc_csv_keeps_each_ranks_timers(nestprof, seed):
    made = random_profile(seed, threads=1)
    converted = convert(nestprof, made, "petsc-csv")
    for (rank, _), paths in made.timers.items():
        expected, found = Counter(), Counter()
        for path, (ticks, _) in paths.items():
            if path[-1].kind in (TIMER, MPI) and path[-1] not in path[:-1]:
                expected[path[-1].name] += ticks * TICK
        for row in nestprof.json("top", converted, "--rank", rank)["rows"]:
            if row["kind"] != "stage" and row["total"]:
                found[row["name"]] += row["total"]
        assert dict(found) == close(dict(expected))


@SEEDS
def test_order_and_bracketing_of_a_merge_do_not_matter(nestprof, tmp_path, seed):
    made = [random_profile(10 * seed + index, odd_names) for index in range(3)]
    for name, one in zip("abc", made, strict=True):
        one.write(tmp_path / name)
    nestprof("convert", "c", "a", "--to", "nprof", "-o", "ca", check=True)
    expected = expected_tree(samples_of(*made))
    views = (["top"], ["tree", "--inverted"], ["timers"], ["ranks"], ["info"])
    first = [nestprof.json(*view, *"abc") for view in views]
    for order in ("abc", "cba", "bca", ["b", "ca"]):
        assert by_path(tree(nestprof, *order, "--stat", "sum")) == close(expected)
        for view, document in zip(views, first, strict=True):
            assert rounded(nestprof.json(*view, *order)) == rounded(document), (view, order)


def rounded(value):
    """The last bit of a sum follows the order. It decides ties of causes, and halves in prose."""
    if isinstance(value, dict):
        figures = {key: rounded(item) for key, item in value.items() if key != "findings"}
        figures.get("causes", []).sort(key=lambda cause: (cause["rank"], cause["name"]))
        return figures
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return round(value, 7) if isinstance(value, float) else value


@SEEDS
def test_files_as_ranks_keep_their_values_in_any_order(nestprof, tmp_path, seed):
    made = {name: random_profile(10 * seed + ord(name), ranks=1) for name in "abc"}
    for name, one in made.items():
        one.write(tmp_path / name)
    for order in ("abc", "cab"):
        for rank, name in enumerate(order):
            shown = tree(nestprof, *order, "--as-ranks", "--rank", rank)
            assert by_path(shown) == close(expected_tree(samples_of(made[name])))
