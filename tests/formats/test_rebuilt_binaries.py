"""gperftools records no build id, so a binary is judged by whether the stacks fit its code."""

import os
import shutil
import struct

import pytest

import support

BUILDS = ["-O2", "-O0", "-O2 -fno-omit-frame-pointer", "-O2 -no-pie"]


@pytest.fixture
def install(build_program, require, tmp_path):
    require("libprofiler")

    def build_and_copy(flags):
        program = tmp_path / "program"
        program.unlink(missing_ok=True)
        shutil.copy(build_program("rebuilt.c", f"{flags} -Wl,--no-as-needed -lprofiler"), program)
        return program

    return build_and_copy


def record(program, *arguments, **env):
    path = program.with_name("cpu.prof")
    env |= {"CPUPROFILE": path, "CPUPROFILE_FREQUENCY": 1000}
    support.execute([program, *arguments], env=env)
    os.utime(path, (1e9, 1e9))  # whatever the clock's grain, every binary is newer
    return path


def rebuild_warnings(top):
    return [warning for warning in top["warnings"] if "rebuilt" in warning]


@pytest.mark.parametrize("walk", ["libunwind", "libgcc", "generic_fp"])
@pytest.mark.parametrize("flags", BUILDS)
def test_a_copied_binary_keeps_its_names(nestprof, install, flags, walk):
    path = record(install(flags), "unusual", TCMALLOC_STACKTRACE_METHOD=walk)
    install(flags)
    top = nestprof.json("top", path, "-n", 0)
    assert {"heavy", "light"} <= {row["name"] for row in top["rows"]}
    assert not any("was rebuilt or replaced" in warning for warning in top["warnings"])
    assert walk == "generic_fp" or not rebuild_warnings(top)


@pytest.mark.parametrize(
    "change", ["-DPAD_CALLERS=19", "-DPAD_LEAVES=64", "-DPAD_LEAVES=9000", "-Os"]
)
@pytest.mark.parametrize("flags", BUILDS)
def test_a_rebuilt_binary_gives_addresses_and_says_why(nestprof, install, flags, change):
    path = record(install(flags))
    samples = nestprof.json("top", path)["samples"]
    program = install(f"{flags} {change}")
    top = nestprof.json("top", path, "-n", 0)
    (warning,) = rebuild_warnings(top)
    assert warning.startswith(f"{program} was rebuilt or replaced after the run: offset 0x")
    assert top["samples"] == samples and top["rows"][0]["name"].startswith("program+0x")
    names = {row["name"] for row in top["rows"]}
    assert not names & {"main", "heavy", "light", "added"}
    assert any(name.startswith("__libc_start") for name in names)


def test_the_binary_that_ran_can_be_named(nestprof, install, tmp_path):
    program = install("-O2")
    path = record(program)
    shutil.copy(program, tmp_path / "kept")
    install("-O0")
    assert "heavy" not in nestprof.rows(path)
    assert "heavy" in nestprof.rows(path, "--binary", "kept")


def test_stacks_without_callers_can_only_raise_a_doubt(nestprof, install):
    program = install("-O2")
    words = struct.pack("<11Q", 0, 3, 0, 10000, 0, 7, 1, 0x1100, 0, 1, 0)
    path = program.with_name("leaves.prof")
    path.write_bytes(words + f"0-9000 r-xp 0 00:00 1 {program}\n".encode())
    os.utime(path, (1e9, 1e9))
    (warning,) = rebuild_warnings(nestprof.json("top", path))
    assert "cannot show whether it was rebuilt" in warning
