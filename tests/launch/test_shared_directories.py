"""Output respects the umask, and follows no link that was planted in its way."""

import os
import shutil
import stat

import pytest

from made_profiles import random_profile
from profilers import need
from support import RUNTIME, execute, require

STRANGER = 54321
WRITERS = [
    ["run", "-q", "-o", "OUT", "true"],
    ["convert", "../p", "--to", "nprof", "-o", "OUT"],
    ["convert", "../p", "--to", "folded", "-o", "OUT"],
    ["html", "../p", "-o", "OUT"],
    ["flame", "../p", "-o", "OUT"],
    ["graph", "../p", "-o", "OUT"],
]
RANK = {"PMIX_NAMESPACE": "job", "PMIX_SIZE": 2}


def fill(words, output):
    return [output if word == "OUT" else word for word in words]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def shared(tmp_path, nestprof):
    """A folder like /tmp, in which the commands run."""
    require("dot")
    random_profile(1).write(tmp_path / "p")
    nestprof.directory = tmp_path / "shared"
    nestprof.directory.mkdir()
    nestprof.directory.chmod(0o1777)
    return nestprof.directory


@pytest.fixture
def private(tmp_path):
    """A folder that must stay as it is. Its files are named like nestprof's own."""
    folder = tmp_path / "private"
    folder.mkdir()
    for name in ("a.nprof", "data.1", "1.arena.partial", "0"):
        (folder / name).write_text("precious")
    (folder / "launch").write_bytes(b"nestprof launch 1\0run-id\0a\0host\0b\0program-pid\0001\0")
    before = contents(folder)
    yield folder
    assert contents(folder) == before


def give_away(path):
    if os.geteuid() != 0:
        pytest.skip("only root can make another user's link")
    os.lchown(path, STRANGER, STRANGER)


def plant(link, target):
    link.symlink_to(target)
    give_away(link)


def run_linked(directory, output):
    """As a program that is linked with the library, and has no launcher."""
    settings = {"NESTPROF_OUTPUT": output, "LD_PRELOAD": RUNTIME}
    return execute(["true"], cwd=directory, env=settings)


def modes(folder):
    return {path: stat.S_IMODE(path.stat().st_mode) for path in folder.rglob("*")}


@pytest.mark.parametrize("umask", [0o077, 0o027, 0o002])
def test_the_umask_decides_the_permissions(nestprof, shared, umask):
    for index, words in enumerate(WRITERS):
        nestprof(*fill(words, f"out{index}"), umask=umask, check=True)
    nestprof("convert", "../p", "--to", "simpleprofiler", "-o", "new/", umask=umask, check=True)
    # Rank 1 has no launcher to remove the run directory.
    nestprof("run", "-o", "job", "true", env={**RANK, "PMIX_RANK": 1}, umask=umask, check=True)
    nestprof("pack", "job.d", umask=umask, check=True)
    settings = {"NESTPROF_OUTPUT": "own", "LD_PRELOAD": RUNTIME}
    execute(["true"], cwd=shared, env=settings, umask=umask)
    assert list(shared.glob("own.d/*.arena")) and list(shared.glob("job.d/ranks-*/1"))
    for path, mode in modes(shared).items():
        assert mode == (0o777 if path.is_dir() else 0o666) & ~umask, path


@pytest.mark.parametrize("tool", ["callgrind", "memcheck", "gperftools", "perf"])
def test_a_tools_files_respect_the_umask(nestprof, shared, build_program, tool):
    need(tool)
    nestprof("run", "--with", tool, build_program("tool_subject.c"), 0, umask=0o077, check=True)
    assert len(modes(shared)) >= 2 and set(modes(shared).values()) == {0o600}


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_at_the_output_is_replaced(nestprof, shared, private, link):
    for index, words in enumerate(WRITERS):
        output = shared / f"out{index}{'.nprof' * (words[0] == 'run')}"
        link(private / "a.nprof", output)
        nestprof(*fill(words, output), check=True)
        assert output.lstat().st_nlink == 1 and not output.is_symlink()
    (shared / "dangling").symlink_to(private / "new")
    nestprof(*fill(WRITERS[0], "dangling"), check=True)


@pytest.mark.parametrize("way", ["planted", "mine"])
def test_a_planted_link_to_a_folder_is_refused(nestprof, shared, private, way):
    plant(shared / "planted", private)
    (shared / "mine").symlink_to("planted")
    commands = [fill(words, f"{way}/out") for words in WRITERS]
    commands += [
        ["convert", "../p", "--to", "simpleprofiler", "-o", way + end] for end in ("", "/new/")
    ]
    for words in commands:
        done = nestprof(*words)
        assert done.returncode == 2 and "planted is another user's link" in done.stderr, words
    assert nestprof(*commands[0], env={**RANK, "PMIX_RANK": 1}).returncode == 2
    assert "Nothing is recorded" in run_linked(shared, f"{way}/a").stderr


def test_links_that_nobody_planted_are_followed(nestprof, shared, tmp_path):
    (tmp_path / "scratch").mkdir()
    (shared / "mine").symlink_to("../scratch")
    for index, words in enumerate(WRITERS):
        nestprof(*fill(words, f"mine/out{index}"), check=True)
    assert run_linked(shared, "mine/own").stderr == ""
    plant(tmp_path / "colleagues", "scratch")  # not in a shared folder
    nestprof(*fill(WRITERS[0], "../colleagues/last"), check=True)
    assert len(list((tmp_path / "scratch").iterdir())) == len(WRITERS) + 2


def read_through_fifo(nestprof, fifo, output):
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    try:
        nestprof("convert", "../p", "--to", "folded", "-o", output, check=True)
        return os.read(reader, 1 << 16)
    finally:
        os.close(reader)


def test_streams_are_written_in_place_unless_planted(nestprof, shared):
    done = nestprof("convert", "../p", "--to", "folded", "-o", "/dev/stdout", text=False)
    fifo = shared / "fifo"
    os.mkfifo(fifo)
    (shared / "mine").symlink_to("fifo")
    for output in ("fifo", "mine"):
        assert read_through_fifo(nestprof, fifo, output) == done.stdout != b""
    plant(shared / "planted", "fifo")
    (shared / "chain").symlink_to("planted")
    for output in ("chain", "planted"):
        assert read_through_fifo(nestprof, fifo, output) == b""
    give_away(fifo)
    assert read_through_fifo(nestprof, fifo, "fifo") == b""


def test_a_link_at_the_run_directory_is_not_followed(nestprof, shared, private):
    for name in ("a", "b", "true.nprof"):
        plant(shared / f"{name}.d", private)
    nestprof("run", "-q", "-o", "a", "true", check=True)
    nestprof("run", "-q", "true", check=True)
    assert "Nothing is recorded" in run_linked(shared, "b").stderr


def test_a_linked_program_keeps_out_of_a_planted_directory(shared):
    (shared / "a.d").mkdir()
    give_away(shared / "a.d")
    assert "Nothing is recorded" in run_linked(shared, "a").stderr
    assert not list((shared / "a.d").iterdir())


@pytest.mark.parametrize("planted", ["link", "directory"])
def test_a_rank_joins_no_planted_run(nestprof, shared, tmp_path, planted):
    nestprof("run", "-o", "job", "true", env={**RANK, "PMIX_RANK": 1, "PMIX_SIZE": 3}, check=True)
    decoy = (shared / "job.d").rename((tmp_path if planted == "link" else shared) / "decoy.d")
    if planted == "link":
        (shared / "decoy.d").symlink_to(decoy)
    give_away(shared / "decoy.d")
    before = contents(decoy)
    nestprof("run", "-o", "job", "true", env={**RANK, "PMIX_RANK": 2, "PMIX_SIZE": 3}, check=True)
    assert contents(decoy) == before and list(shared.glob("job.d/*.arena"))


def test_removing_a_run_directory_follows_no_link(nestprof, shared, private):
    script = f"""ln -s {private}/a.nprof a.d/9.arena; ln -s {private} a.d/9.arena.partial
        ln -sf {private}/launch a.d/launch"""
    nestprof("run", "-q", "-o", "a", "sh", "-c", script, check=True)
    nestprof("run", "-q", "-o", "b", "sh", "-c", "mv b.d moved; ln -s moved b.d", check=True)
    assert list(shared.glob("moved/*.arena"))


def test_removing_a_roster_follows_no_link(nestprof, shared, tmp_path):
    private = tmp_path / "two files, as for two ranks"
    private.mkdir()
    for name in "01":
        (private / name).touch()
    nestprof("run", "-o", "job", "true", env={**RANK, "PMIX_RANK": 1}, check=True)
    script = f"for roster in job.d/ranks-*; do rm -r $roster; ln -s '{private}' $roster; done"
    nestprof("run", "-o", "job", "sh", "-c", script, env={**RANK, "PMIX_RANK": 0}, check=True)
    assert len(contents(private)) == 2


def test_a_tools_files_are_not_collected_through_a_link(nestprof, shared, private):
    need("gperftools")
    script = f"ln -s {private} a.d/rank-1; ln -s {private}/data.1 a.d/rank-0/data.1"
    (shared / "a.gperftools").symlink_to(private / "a.nprof")
    nestprof("run", "--with", "gperftools", "-o", "a", "sh", "-c", script, check=True)
    (shared / "b.d").mkdir()
    (shared / "b.d" / "rank-0").symlink_to(private)
    assert nestprof("run", "--with", "gperftools", "--rank-of", "b.d", "true").returncode == 2


def test_a_link_in_the_temporary_folder_is_not_followed(nestprof, shared, private, tmp_path):
    """A library whose path has a space is reached through a link in nestprof-UID."""
    moved = tmp_path / "with space"
    for source in (nestprof.binary, RUNTIME):
        (moved / source.parent.name).mkdir(parents=True)
        shutil.copy(source, moved / source.parent.name)
    (shared / f"nestprof-{os.geteuid()}").symlink_to(private)
    command = [moved / "bin" / "nestprof", "run", "-q", "-o", "/dev/null", "printenv", "LD_PRELOAD"]
    preloaded = execute(command, cwd=shared, env={"TMPDIR": shared}).stdout
    os.unlink(os.path.dirname(preloaded.strip().split(":")[-1]))
    assert str(shared) not in preloaded
