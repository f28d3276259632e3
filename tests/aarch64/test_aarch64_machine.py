"""What takes a kernel, or the command built for AArch64."""

import json
import os

import pytest

import support
from emulated_machine import SYSROOT
from emulated_process import C_LIBRARY, QEMU
from run_tests import count_tap
from scenarios import assert_times_match, measured

FIXTURES = support.ROOT / "tests" / "fixtures"
UNIT_PROGRAMS = sorted(support.BUILD.glob("unit/test_*"))


def view_there(emulator, folder, *arguments):
    words = [support.BINARY, *arguments, "--format", "json"]
    return json.loads(emulator.execute(words, cwd=folder).stdout)


@pytest.mark.parametrize("program", UNIT_PROGRAMS, ids=lambda program: program.name)
def test_unit_program(program):
    libraries = [C_LIBRARY, *(SYSROOT / lib / "aarch64-linux-gnu" for lib in ("lib", "usr/lib"))]
    qemu = [*QEMU, "-L", C_LIBRARY.parent]
    settings = {
        "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries)),
        "CMOCKA_MESSAGE_OUTPUT": "TAP",
    }
    done = support.execute_here([*qemu, program], env=settings, check=False)
    counts = count_tap(done.stdout)
    # The test of the instruction mix skips itself, since this build has no Zydis.
    ran = counts["skipped" if program.name == "test_instructions" else "passed"]
    assert ran and not counts["failed"] and not done.returncode, done.stdout


@pytest.mark.parametrize("name", ["v1/flame.nprof", "v1/flame.nprof.d.tar.gz"])
def test_what_x86_64_recorded_reads_the_same_there(nestprof, emulator, tmp_path, name):
    profile = tmp_path / os.path.basename(name).removesuffix(".tar.gz")
    if name.endswith(".tar.gz"):
        support.execute(["tar", "-xf", FIXTURES / name], cwd=tmp_path)
    else:
        profile.write_bytes((FIXTURES / name).read_bytes())
    # A run directory takes its names from this machine's binaries, which that one lacks.
    ignored = dict.fromkeys(["warnings", "findings", "causes"]) if profile.is_dir() else {}
    ignored["vector_unknown"] = None  # that build has no Zydis, and says so
    for view in ("timers", "ranks", *(() if profile.is_dir() else ("top", "tree", "report"))):
        there, here = view_there(emulator, tmp_path, view, profile), nestprof.json(view, profile)
        assert there | ignored == here | ignored, view


def test_what_it_recorded_reads_the_same_here(nestprof, emulator, build_program, tmp_path):
    run = nestprof.record(build_program("sampler_time.c"), "deep", 10)
    assert_times_match(nestprof, run)
    for view in ("top", "tree", "report", "timeline", "memory"):
        assert view_there(emulator, tmp_path, view, run.path) == nestprof.json(view, run), view


def test_cycles_and_instructions_on_the_emulated_counters(nestprof, build_program, tmp_path):
    program = build_program("sampler_time.c")
    run = tmp_path / "events.nprof.d"
    settings = {
        "LD_PRELOAD": support.RUNTIME,
        "NESTPROF_OUTPUT": run.stem,
        "NESTPROF_EVENTS": "cycles,instructions",
    }
    seconds = measured(support.execute([program, "deep", 10], env=settings, cwd=tmp_path))["first"]
    # QEMU counts a cycle for each nanosecond, and the machine takes two for an instruction.
    for metric, rate in (("cycles", 1e9), ("instructions", 0.5e9)):
        top = nestprof.json("top", run, "--metric", metric)
        assert top["rows"][0]["name"] == "first"
        assert top["total"] == pytest.approx(rate * seconds, rel=0.1), metric
