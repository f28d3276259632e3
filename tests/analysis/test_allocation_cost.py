"""The report names who keeps the allocator busy, on made profiles."""

import pytest

from made_walls import Thread, made_wall

NEW = "libstdc++.so.6:operator new > libc.so.6:__GI___libc_malloc > libc.so.6:_int_malloc"
MPI = "libmpi.so.40:PMPI_Send"


@pytest.fixture
def said(nestprof, tmp_path):
    def of(seconds):
        report = nestprof.json("report", made_wall(tmp_path / "made.nprof", Thread(seconds)))
        return [text for text in report["findings"] if text.startswith("Allocating")]

    return of


def test_the_users_function_is_named_above_the_containers(said):
    (text,) = said(
        {
            "main > solve": 5,
            f"main > churn > std::map::emplace > {NEW}": 2,
            "main > churn > libc.so.6:_int_free": 1,
            f"main > setup > {NEW}": 2,
        }
    )
    assert "50.0% of the CPU time, mostly for churn (solver.c:5), then for setup" in text


def test_who_sets_off_the_merging_of_freed_blocks_is_not_blamed(said):
    merging = f"main > keep > {NEW} > libc.so.6:malloc_consolidate"
    (text,) = said({"main > solve": 5, f"main > churn > {NEW}": 2, merging: 3})
    assert "50.0% of the CPU time, mostly for churn (solver.c:5)." in text


@pytest.mark.parametrize("call", ["libjemalloc.so.2:+0x10", "libc.so.6:cfree@GLIBC_2.2.5"])
def test_other_allocators_and_spellings(said, call):
    (text,) = said({"main > solve": 1, f"main > churn > {call}": 1})
    assert "mostly for churn" in text


@pytest.mark.parametrize(
    "path, seconds",
    [
        (f"main > churn > {NEW}", 0.1),
        (f"main > exchange > {MPI} > libc.so.6:malloc", 1),
        ("main > free_energy", 1),
        ("main > finish > libc.so.6:free > libc.so.6:munmap", 1),
        ("main > sweep > __gnu_cxx::__normal_iterator::operator++", 1),
    ],
)
def test_nothing_is_said_of_little_time_or_of_other_work(said, path, seconds):
    assert not said({"main > solve": 1, path: seconds})
