"""Where something is short, the program runs on as it would alone, and the user is told once."""

import os
import resource
import shutil
import tempfile
from pathlib import Path

import pytest

from harm import BACKINGS
from support import BINARY, RUNTIME, Nestprof, execute, require

STATUS = 5  # of tests/programs/limited.c
KB, MB = 1 << 10, 1 << 20
NOBODY = 65534
LOSSES = ("no room", "out of room", "last snapshot", "no samples", "got no timer")


@pytest.fixture
def limited(build_program):
    return build_program("limited.c")


@pytest.fixture
def public(limited):
    """nestprof and the program where any user can reach them, and the options to be such a user."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part, file in (("bin", BINARY), ("bin", limited), ("lib", RUNTIME)):
            (folder / part).mkdir(exist_ok=True)
            (folder / part).chmod(0o755)
            Path(shutil.copy(file, folder / part)).chmod(0o755)
        folder.chmod(0o777)
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
        yield Nestprof(folder, folder / "bin" / "nestprof"), folder / "bin" / "limited", user


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def is_sanitized():
    return b"__asan_init" in BINARY.read_bytes()


def notices(nestprof, recording):
    """What the user is told of a loss: by `run` where it wrote no profile, else by the profile."""
    said = recording.stderr.splitlines()
    assert all(line.startswith("nestprof: ") for line in said), said
    if not recording.path.exists():
        return said
    warnings = nestprof.json("info", recording)["warnings"]
    return said + [text for text in warnings if any(loss in text for loss in LOSSES)]


@BACKINGS
@pytest.mark.parametrize("size", [0, KB, 20 * KB, 100 * KB])
def test_limit_on_file_size(nestprof, unharmed, limited, backing, size):
    options = {"env": {"NESTPROF_BACKING": backing}, "status": STATUS}
    recording = unharmed(limited, "work", preexec_fn=limit(resource.RLIMIT_FSIZE, size), **options)
    assert len(notices(nestprof, recording)) == 1


@BACKINGS
@pytest.mark.parametrize("count", [4, 5, 6, 16])
def test_limit_on_descriptors(nestprof, unharmed, limited, backing, count):
    if count < 16 and is_sanitized():
        pytest.skip("the sanitizer needs descriptors of its own")
    options = {"env": {"NESTPROF_BACKING": backing}, "status": STATUS}
    few = limit(resource.RLIMIT_NOFILE, count)
    recording = unharmed(limited, "use_every_descriptor", preexec_fn=few, **options)
    assert len(notices(nestprof, recording)) == 1


@BACKINGS
def test_program_uses_all_its_address_space(nestprof, unharmed, limited, backing):
    command = (require("prlimit"), f"--as={64 * MB}", limited, "use_all_address_space")
    recording = unharmed(*command, env={"NESTPROF_BACKING": backing}, status=STATUS)
    assert len(notices(nestprof, recording)) == 1


def test_no_address_space_is_left_for_packing(nestprof, unharmed, limited):
    if is_sanitized():
        pytest.skip("the sanitizer reserves terabytes")
    least = next(
        size
        for size in range(4 * MB, 256 * MB, MB // 4)
        if nestprof("--version", preexec_fn=limit(resource.RLIMIT_AS, size)).returncode == 0
    )
    tight = limit(resource.RLIMIT_AS, least + MB // 2)
    recording = unharmed(limited, "work", preexec_fn=tight, status=STATUS)
    assert len(notices(nestprof, recording)) == 1
    nestprof("pack", f"{recording.path}.d", check=True)


@pytest.mark.parametrize(
    ("scenario", "size", "words"),
    [("work", 0, "done"), ("lock_future_memory", MB, "locked"), ("lock_all_memory", 8 * MB, " 0,")],
)
def test_limit_on_locked_memory(unharmed, public, scenario, size, words):
    if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < size:
        pytest.skip("the limit on locked memory is already lower")
    unharmed.nestprof, program, user = public
    tight = limit(resource.RLIMIT_MEMLOCK, size)
    recording = unharmed(program, scenario, preexec_fn=tight, status=STATUS, **user)
    assert words in recording.stdout
    assert notices(unharmed.nestprof, recording) == []


def test_limit_on_pending_signals(nestprof, unharmed, limited):
    none = limit(resource.RLIMIT_SIGPENDING, 0)
    recording = unharmed(limited, "work", rate=250, preexec_fn=none, status=STATUS)
    (notice,) = notices(nestprof, recording)
    assert "pending signals" in notice
    assert nestprof.rows(recording, "--metric", "time")["timer 2999"]["calls"] == 1


def test_read_only_directory(unharmed, public):
    unharmed.nestprof, program, user = public
    unharmed.nestprof.directory.chmod(0o555)
    recording = unharmed(program, "work", status=STATUS, **user)
    (notice,) = notices(unharmed.nestprof, recording)
    assert "runs unrecorded" in notice
    assert "Permission denied" in notice


def on_small_disk(folder, options, script, *words, env=None):
    """Runs a script in a filesystem that only it can see. What it leaves is copied to `folder`."""
    if execute(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("a disk of one's own needs the right to make namespaces")
    (folder / "disk").mkdir()
    whole = (
        f"mount -t tmpfs -o {options} disk disk && cd disk && {script}; s=$?; cp -a . ..; exit $s"
    )
    return execute(
        ["unshare", "-rm", "sh", "-c", whole, "sh", *words], cwd=folder, env=env, check=False
    )


@BACKINGS
@pytest.mark.parametrize(
    ("options", "before", "scenario"),
    [
        ("size=256k", "! cat /dev/zero >filler 2>&-", "work"),
        ("size=256k", "true", "fill_the_disk"),
        ("size=256k,nr_inodes=2", "true", "work"),
        ("size=256k", "mount -o remount,ro .", "work"),
    ],
    ids=["before", "during", "inodes", "read-only"],
)
def test_full_disk(nestprof, limited, tmp_path, backing, options, before, scenario):
    script = f'echo earlier >p.nprof && {before} && "$@"'
    command = (BINARY, "run", "-q", "-o", "p.nprof", "--rate", 10000, limited, scenario)
    done = on_small_disk(tmp_path, options, script, *command, env={"NESTPROF_BACKING": backing})
    assert (done.returncode, done.stdout) == (STATUS, "done\n"), done.stderr
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert (tmp_path / "p.nprof").read_text() == "earlier\n"
    if scenario == "fill_the_disk":
        assert "No space left" in done.stderr
        assert nestprof("info", "p.nprof.d").returncode == 0


def test_ranks_run_on_in_a_read_only_directory(limited, tmp_path):
    job = (require("mpiexec.mpich"), "-n", 2, BINARY, "run", limited, "work")
    done = on_small_disk(tmp_path, "ro", '"$@"', *job)
    assert (done.returncode, done.stdout.count("done")) == (STATUS, 2)
    assert done.stderr.count("nestprof: ") == 1
