"""`io` on real runs. A write may block or not, so these hold on any file system."""

import pytest


@pytest.mark.parametrize(
    ("way", "name", "size"), [("sync", "write_log", 64), ("stdio", "print_log", 16)]
)
def test_small_writes_are_found(nestprof, build_program, way, name, size):
    recording = nestprof.record(build_program("file_user.c"), way)
    seconds, calls = map(float, recording.stdout.split())
    document = nestprof.json("io", recording)
    log = str(nestprof.directory.resolve() / "log")
    row = next(row for row in document["rows"] if (row["path"], row["name"]) == (log, name))
    assert (row["request_size"], row["operation"], row["calls"]) == (size, "write", None)
    # The time for which it was blocked outside its loop may be given to these samples too.
    assert 0 < row["seconds"] <= max(1.2 * seconds, document["wall"])
    # One more call prints the result.
    assert document["process"]["write_calls"] == calls + 1
    assert document["process"]["write_bytes"] == calls * size + len(recording.stdout)
