"""The archive of `make portable` works on a system that has glibc 2.28 and nothing else."""

import re
import shutil

import pytest

import conda_forge
import installed
import pythons
from installed import CLEAN, SLOW, VERSION, Job, User, move, pkg_config
from support import BUILD, ROOT, RUNTIME, execute, require
from timers import Table

pytestmark = pytest.mark.wide

PORTABLE = BUILD.with_name(f"{BUILD.name}-portable")
SYSROOT = PORTABLE / "conda-forge/x86_64-conda-linux-gnu/sysroot"
AGAINST_SYSROOT = [f"--sysroot={SYSROOT}", f"-B{SYSROOT}/usr/lib64", f"-L{SYSROOT}/lib64"]
AGAINST_SYSROOT += ["-static-libgcc", f"-Wl,-rpath-link={SYSROOT}/lib64"]
OF_GLIBC = {"libc.so.6", "libdl.so.2", "libpthread.so.0", "ld-linux-x86-64.so.2"}
SHOWS_ITSELF = """
#include <stdio.h>
extern char **environ;
int main(void) {
    for (char **variable = environ; *variable; variable++)
        puts(*variable);
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int byte; (byte = getc(maps)) != EOF;)
        putchar(byte);
}
"""
KERNEL = r"""
namespace grid {
__attribute__((noinline)) void scale() {
    for (int round = 0; round < 6000000; round++)
        __asm__ volatile("xorpd %%xmm0, %%xmm0\n.rept 128\nmulpd %%xmm0, %%xmm0\n.endr" ::: "xmm0");
}
}
int main() {
    grid::scale();
}
"""


class OldSystem(User):
    """Its root has the sysroot's glibc, the home, and the environments that are named."""

    def __init__(self, home, *environments):
        super().__init__(home, unprivileged=False)
        self.enter = [require("bwrap"), "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
        self.enter += ["--ro-bind", "/sys", "/sys", "--ro-bind", "/etc/hosts", "/etc/hosts"]
        self.enter += ["--ro-bind", SYSROOT / "lib64", "/lib64", "--bind", home, home]
        for environment in environments:
            self.enter += ["--ro-bind", environment, environment]

    def run(self, *command, **options):
        return super().run(*self.enter, *command, **options)


def dynamic_entries(binary, tags):
    return re.findall(rf"\((?:{tags})\).*\[(.*)\]", execute(["readelf", "-d", binary]).stdout)


def exports(library):
    return execute(["nm", "--dynamic", "--defined-only", "--just-symbols", library]).stdout


def assert_its_files_need_glibc_2_28_alone(prefix):
    files = [path for path in prefix.rglob("*") if path.is_file() and not path.is_symlink()]
    binaries = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
    assert len(binaries) == 15
    for binary in binaries:
        versions = execute(["readelf", "--version-info", binary]).stdout
        assert all(int(minor) <= 28 for minor in re.findall(r"GLIBC_2\.(\d+)", versions)), binary
        assert all(each.startswith("$ORIGIN") for each in dynamic_entries(binary, "RPATH|RUNPATH"))
    for library in prefix.glob("lib/*.so"):
        assert set(dynamic_entries(library, "NEEDED")) <= {*OF_GLIBC, "libnestprof.so.1"}, library
    assert exports(prefix / "lib/libnestprof.so") == exports(RUNTIME)


def assert_it_has_the_licences(prefix):
    folder = prefix / "share/doc/nestprof/bundled"
    names = re.findall(r"^(\S+) \S+: from ", (folder / "README").read_text(), re.MULTILINE)
    assert len(names) == len(list((prefix / "lib/nestprof/bundled").iterdir()))
    assert all(any((folder / name).iterdir()) for name in names)
    assert "LESSER GENERAL PUBLIC" in (folder / "elfutils/COPYING-LGPLV3").read_text()


def assert_the_bundle_stays_out_of_the_program(system, prefix):
    """And the libraries that the user has chosen stay out of nestprof."""
    job = Job(system, prefix)
    source = job.write("shown.c", SHOWS_ITSELF)
    system.build("gcc", *AGAINST_SYSROOT, source, "-o", "shown", cwd=job.folder)
    job.write("libzstd.so.1", "not a library")
    shown = job("run", "./shown", LD_LIBRARY_PATH=job.folder)
    assert f"LD_LIBRARY_PATH={job.folder}\n" in shown
    assert "/libnestprof.so" in shown
    assert "bundled" not in shown
    assert set(re.findall(r"/\S+/libc[-.]\S+", shown)) == {"/lib64/libc-2.28.so"}


def assert_the_first_process_packs_for_a_job(system, job):
    execute(["tar", "-xf", ROOT / "tests/fixtures/v1/flame.nprof.d.tar.gz"], cwd=job.folder)
    pack = [job.command, "pack", "flame.nprof.d", "-o", "packed.nprof"]
    done = system.run(*system.mpirun, "-n", 2, *pack, cwd=job.folder)
    assert done.stderr.count("the job's first process does all the work") == 1
    assert job.json("info", "packed.nprof")["samples"] == 1211


def assert_it_decodes_and_demangles(system, prefix):
    """With compressed debug information, which libdeflate expands."""
    job = Job(system, prefix)
    source = job.write("kernel.cc", KERNEL)
    flags = [*AGAINST_SYSROOT, "-O2", "-g", "-gz", "-fno-exceptions"]
    system.build("gcc", *flags, source, "-o", "kernel", cwd=job.folder)
    job("run", "./kernel")
    kernel = job.rows("kernel.nprof")["grid::scale"]
    assert (kernel["vector"], kernel["vector_bits"]) == (1, 128)
    lines = job.json("lines", "kernel.nprof", "^grid::scale$")["rows"]
    assert "mulpd" in max(lines, key=lambda row: row["self"] or 0)["text"]
    loading = system.run(job.command, "run", "./kernel", cwd=job.folder, LD_DEBUG="files").stderr
    assert re.search(r"calling init: \S+/bundled/libdeflate.so.0", loading)


def assert_its_static_library_links(user, prefix):
    """A later glibc no longer lets programs link with some functions of 2.28."""
    job, flags = Job(user, prefix), pkg_config(prefix, "--cflags", "--libs", "nestprof-static")
    user("gcc", prefix / "share/doc/nestprof/examples/day.c", *flags, cwd=job.folder)
    user("./a.out", cwd=job.folder, NESTPROF_OUTPUT="alone")
    assert sum(row["calls"] for path, row in Table(job, "alone").listed if path[-1] == "eat") == 20


def test_it_works_with_glibc_2_28_alone_and_here():
    for tool in ("micromamba", "mpicc"):
        require(tool)
    execute(["make", "portable", f"BUILD={BUILD}"], cwd=ROOT, env=CLEAN, timeout=SLOW)
    archive = PORTABLE / f"packages/nestprof-{VERSION}-linux-x86_64-portable.tar.gz"
    mpich = conda_forge.environment("spawning-mpich", "mpich")
    python = pythons.python(pythons.OLDEST)
    with installed.new_home() as home:
        shutil.unpack_archive(archive, home)
        prefix = move(home / archive.name.removesuffix(".tar.gz"))
        assert_its_files_need_glibc_2_28_alone(prefix)
        assert_it_has_the_licences(prefix)

        system = OldSystem(home, mpich, python.parents[1])
        system.mpirun = [mpich / "bin/mpiexec"]
        system.mpicc = ["gcc", *AGAINST_SYSROOT, f"-I{mpich}/include", f"-Wl,-rpath={mpich}/lib"]
        system.mpicc += ["-Wl,--no-as-needed", mpich / "lib/libmpi.so"]
        job = installed.assert_it_profiles_an_mpi_program(system, prefix)
        installed.assert_it_profiles_a_python_script(system, prefix, python)
        assert_the_bundle_stays_out_of_the_program(system, prefix)
        assert_the_first_process_packs_for_a_job(system, job)
        assert_it_decodes_and_demangles(system, prefix)

        here = User(home)
        installed.assert_it_profiles_an_mpi_program(here, prefix)
        installed.assert_it_profiles_a_python_script(here, prefix)
        assert_its_static_library_links(here, prefix)
