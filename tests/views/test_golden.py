"""Every view of the stored profiles prints what golden/ holds. `--update-golden` writes it anew."""

import os
import shlex
import shutil
import tarfile
from pathlib import Path

import pytest

from support import ROOT

GOLDEN = Path(__file__).with_name("golden")
FIXTURES = ROOT / "tests" / "fixtures" / "v1"
SEEDS = ROOT / "tests" / "fuzz" / "seeds"

EVERY_VIEW = ["report", "info", "top -n 6", "tree -n 8", "timers", "ranks -n 4"]
OF_FLAME = [
    *EVERY_VIEW,
    "report --rank 1",
    "report --metric time",
    "report --metric messages",
    "top --metric time --by caller -n 4",
    "top --metric bytes --stat sum -n 4",
    "top --by module -n 3",
    "top --by thread -n 3",
    "top --by line --under chemistry -n 3",
    "top --where 'total > 20%' --sort name -n 3",
    "tree --inverted -n 6",
    "timers --functions -n 8",
    "callers '^react$'",
    "lines '^react$' --source-path .",
    "diff serial.nprof -n 5",
    "diff serial.nprof --tree -n 5",
    "scale serial.nprof -n 4",
]
OF_FOREIGN = ["report -n 3", "top -n 3"]
FOREIGN = [
    "callgrind/cycle",
    "folded/stacks",
    "gprof/cycle",
    "massif/peak",
    "memcheck/leaks",
    "perf-report/tables",
    "perf-script/samples",
    "perf-stat/text",
    "petsc-csv/converted",
    "petsc-detail/script",
    "petsc-text/gpu-and-memory",
    "petsc-xml/converted",
    "pprof/converted",
    "speedscope/samples-and-events",
]
# name: the stored file, and its views
PROFILES = {
    "flame.nprof": (FIXTURES / "flame.nprof", OF_FLAME),
    "serial.nprof": (FIXTURES / "serial.nprof", EVERY_VIEW),
    "summarised.nprof": (FIXTURES / "summarised.nprof", ["report", "top -n 3", "ranks -n 3"]),
    **{seed.partition("/")[0]: (SEEDS / seed, OF_FOREIGN) for seed in FOREIGN},
}
# The names of functions in a run directory depend on this machine's libraries, and so its warnings.
OF_RUN_DIRECTORY = ["timers", "top --by timer", "top --by thread", "top --metric time"]


def transcript(nestprof, profile, views, form, *, with_messages=True):
    parts = []
    for view in views:
        command, *options = shlex.split(view)
        arguments = [command, profile, *options, "--format", form]
        done = nestprof(*arguments, env={"COLUMNS": 100, "TZ": "UTC", "LC_ALL": "C.UTF-8"})
        assert done.returncode in (0, 2), done.stderr
        messages = done.stderr if with_messages else ""
        parts.append(f"$ nestprof {shlex.join(arguments)}\n{done.stdout}{messages}")
    return "\n".join(parts)


@pytest.fixture
def pinned(request):
    def compare(name, text):
        if request.config.getoption("update_golden"):
            (GOLDEN / name).write_text(text)
        assert text.splitlines() == (GOLDEN / name).read_text().splitlines()

    return compare


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("name", PROFILES)
def test_views_of_a_file(nestprof, tmp_path, pinned, name, form):
    stored, views = PROFILES[name]
    shutil.copy(FIXTURES / "serial.nprof", tmp_path)
    shutil.copy(stored, tmp_path / name)
    (tmp_path / "flame.c").write_text("".join(f"line {n}\n" for n in range(1, 200)))
    os.utime(tmp_path / "flame.c", (0, 0))
    pinned(f"{name}.{form}.out", transcript(nestprof, name, views, form))


def without_mix(view):
    """The last four columns of `top` are decoded from this machine's libraries."""
    if ",division_share" not in view:
        return view
    return "\n".join(line.rsplit(",", 4)[0] for line in view.split("\n"))


@pytest.mark.parametrize("name", ["flame.nprof.d", "script.nprof.d"])
def test_views_of_a_run_directory(nestprof, tmp_path, pinned, name):
    with tarfile.open(FIXTURES / f"{name}.tar.gz") as archive:
        archive.extractall(tmp_path)
    text = transcript(nestprof, name, OF_RUN_DIRECTORY, "csv", with_messages=False)
    pinned(f"{name}.csv.out", "\n\n".join(map(without_mix, text.split("\n\n"))))
