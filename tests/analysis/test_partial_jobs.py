"""A rank's figures stay its own where other ranks are missing, or could not count an event."""

import shutil
import struct

from made_heaps import MIB, SOURCE, TALLY, Held, Image, made_heap
from support import BUILD, ROOT, execute

BY_FAULTS = ("--metric", "minor-faults")
EACCES = 13


def faulting(rank, faults):
    """Holds rank + 1 MiB. With no faults, it was refused its counter."""
    image = Image(Held("solve", live=(rank + 1) * MIB), pid=100 + rank)
    image.add(SOURCE, "<HH32s16s16sd", 1, 0, b"minor-faults", b"count", b"", 1)
    # In the order of enum event_value.
    values = (faults, 0, 0, 1, 0, 0, 0, 0) if faults else (0, 0, 0, 0, 0, 1, EACCES, 0)
    place = (image.stack("solve"), image.threads[0], 0, 0, 2, 0, faults)
    image.add(TALLY, "<3IHHIQ", *place, tail=struct.pack("<8Q", *values))
    return image


def job_with_faults(nestprof, *faults):
    images = (faulting(rank, count) for rank, count in enumerate(faults))
    return made_heap(nestprof.directory / "job.nprof.d", *images, as_ranks=True)


def test_an_event_is_known_on_the_ranks_after_a_missing_one(nestprof):
    job = job_with_faults(nestprof, 10, 0, 30, 40)
    (job / "0.arena").unlink()
    top = nestprof.json("top", job, *BY_FAULTS, "--stat", "sum")
    assert top["total"] == 70
    assert any("not counted are left out: 1." in warning for warning in top["warnings"])


def test_ranks_keep_their_heaps_beside_one_that_did_not_count(nestprof):
    shown = nestprof.json("ranks", job_with_faults(nestprof, 0, 20, 30), *BY_FAULTS)
    assert {row["rank"]: row["heap_peak"] for row in shown["ranks"]} == {1: 2 * MIB, 2: 3 * MIB}
    assert any("not counted are left out: 0." in warning for warning in shown["warnings"])


def test_the_ranks_after_a_missing_one_keep_their_time_in_mpi(nestprof):
    job = nestprof.directory / "job.nprof.d"
    execute([BUILD / "bench" / "generate_run", job, 4, 10])

    def seconds_in_mpi():
        return [nestprof.json("messages", job, "--rank", n)["mpi"]["seconds"] for n in (1, 2, 3)]

    expected = seconds_in_mpi()
    min(job.glob("*.arena")).unlink()
    assert seconds_in_mpi() == expected


def test_a_file_without_an_event_does_not_become_a_rank_with_none(nestprof):
    plain = made_heap(nestprof.directory / "plain.nprof.d", Image(Held("solve", live=MIB)))
    counted = job_with_faults(nestprof, 10)
    for files in ((plain, counted), (counted, plain)):
        assert nestprof.json("top", "--as-ranks", *files, *BY_FAULTS)["total"] == 10


def test_a_rank_that_one_of_two_runs_did_not_count_is_left_out(nestprof):
    short = "short.nprof"
    nestprof("convert", job_with_faults(nestprof, 0, 20), "--to", "nprof", "-o", short, check=True)
    shutil.rmtree(nestprof.directory / "job.nprof.d")
    whole = job_with_faults(nestprof, 10, 20)
    for files in ((short, whole), (whole, short)):
        top = nestprof.json("top", *files, *BY_FAULTS, "--stat", "sum")
        assert top["total"] == 40
        assert any("not counted are left out: 0." in warning for warning in top["warnings"])


def test_renumbered_ranks_say_that_their_peers_are_not(nestprof):
    for rank in (0, 1):
        folder = nestprof.directory / f"rank{rank}"
        execute([BUILD / "bench" / "generate_run", folder, 2, 10])
        sorted(folder.glob("*.arena"))[1 - rank].unlink()

    def warnings(*files):
        return " ".join(nestprof.json("messages", "--as-ranks", *files)["warnings"])

    assert "keep the job's numbers" in warnings("rank1", "rank0")
    assert "keep the job's numbers" not in warnings("rank0", "rank1")


def test_one_metered_run_does_not_give_the_memory_of_a_sum(nestprof):
    metered, older = (ROOT / "tests/fixtures" / name for name in ("1.1.0/hybrid", "v1/flame"))
    assert nestprof.json("info", f"{metered}.nprof")["job_peak_memory"] > 0
    for first, second in ((metered, older), (older, metered), (metered, metered)):
        info = nestprof.json("info", f"{first}.nprof", f"{second}.nprof")
        assert (info["job_peak_memory"], info["host_memory"]) == (None, [])


def test_useful_time_of_a_thread_is_said_to_be_its_ranks(nestprof):
    job = ROOT / "tests" / "fixtures" / "1.1.0" / "hybrid.nprof"
    assert "includes their idling" in " ".join(
        nestprof.json("ranks", job, "--thread", 3)["warnings"]
    )
    assert "includes their idling" not in " ".join(nestprof.json("ranks", job)["warnings"])
