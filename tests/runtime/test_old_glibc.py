"""The runtime and the shims build against glibc 2.28, as on most clusters, and record with it."""

import os
import platform
import re
import shutil

import pytest

import conda_forge
from harm_profile import assert_complete_profile
from support import BINARY, ROOT, Nestprof, execute

SYSROOT = conda_forge.ENVIRONMENTS / "sysroot" / f"{platform.machine()}-conda-linux-gnu" / "sysroot"
LIBRARIES = SYSROOT / "lib64"
LOADER = LIBRARIES / "ld-2.28.so"
# Without -B and -L, the compiler would find this machine's libraries first.
FLAGS = [f"--sysroot={SYSROOT}", f"-B{SYSROOT}/usr/lib64", f"-L{LIBRARIES}"]
WITH_ITS_LOADER = f"-Wl,--dynamic-linker={LOADER},--disable-new-dtags,-rpath={LIBRARIES}"
SLOW = 900  # seconds


def fetch_sysroot():
    conda_forge.environment("sysroot", "sysroot_linux-64=2.28")


@pytest.fixture(scope="module")
def old_build(tmp_path_factory):
    fetch_sysroot()
    build = tmp_path_factory.mktemp("old-glibc")
    settings = ["-DCMAKE_BUILD_TYPE=None", "-DNESTPROF_WERROR=ON", "-DCMAKE_C_COMPILER=gcc"]
    if shutil.which("ccache"):
        settings.append("-DCMAKE_C_COMPILER_LAUNCHER=ccache")
    execute(["cmake", "-S", ROOT, "-B", build, *settings, f"-DCMAKE_C_FLAGS={' '.join(FLAGS)}"])
    targets = ["--target", "nestprof_mpi", "nestprof_petsc", "nestprof_annotations"]
    execute(["cmake", "--build", build, "--parallel", os.cpu_count(), *targets], timeout=SLOW)
    (build / "bin").mkdir(exist_ok=True)
    shutil.copy(BINARY, build / "bin")
    return build


def test_no_library_needs_a_later_glibc(old_build):
    libraries = list((old_build / "lib").glob("*.so"))
    assert len(libraries) == 4
    for library in libraries:
        headers = execute(["objdump", "--private-headers", library]).stdout
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28, library


@pytest.mark.parametrize("way", ["spawn", "fork_in_threads"])
def test_a_program_is_recorded_with_it(old_build, build_program, tmp_path, way):
    program = build_program("harm_children.c", [*FLAGS, WITH_ITS_LOADER, "-ldl"])
    alone = execute([program, way])
    nestprof = Nestprof(tmp_path, old_build / "bin" / "nestprof")
    run = nestprof.record(program, way, options=["--rate", 10000])
    assert run.stdout == alone.stdout
    assert_complete_profile(nestprof, run, "in_parent", "in_child")
    assert f"{LIBRARIES}/libc.so.6" in execute([LOADER, "--list", program]).stdout


def test_its_libm_has_names_from_mini_debug_info(old_build, build_program, tmp_path):
    nestprof = Nestprof(tmp_path, old_build / "bin" / "nestprof")
    run = nestprof.record(build_program("sines.c", [*FLAGS, WITH_ITS_LOADER, "-lm"]))
    hottest = nestprof.json("top", run)["rows"][0]
    assert hottest["name"].startswith("__sin_")
    assert hottest["module"] == "libm-2.28.so"
