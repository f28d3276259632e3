"""Every way to build from source gives a tree that works with the source and the build gone."""

import os
import shlex
import shutil

import pytest

import installed
from installed import VERSION, User, files_of, move, publish_working_tree
from python_package import notebook_python
from support import execute, require

pytestmark = pytest.mark.wide

UNOPTIMISED = "-DCMAKE_BUILD_TYPE=None -DNESTPROF_WERROR=ON"
BINUTILS = ["ar", "as", "ld", "objcopy", "ranlib"]
BARE_TOOLS = [*BINUTILS, "clang", "cmake", "make", "nproc", "pkg-config", "sh", "uname"]
BARE_PACKAGES = ["libdw", "libelf", "libzstd", "zlib", "jansson", "liblzma", "bzip2"]
OPTIONAL = {"lib/nestprof/mpi-team.so", "include/nestprof.mod"}


@pytest.fixture
def home():
    for tool in ("git", "dpkg-shlibdeps", "gfortran", "mpicc"):
        require(tool)
    with installed.new_home() as folder:
        yield folder


def bare_path(user):
    """A PATH with a C compiler and its tools alone."""
    folder = user.home / "bare"
    folder.mkdir(mode=0o755)
    for tool in BARE_TOOLS:
        (folder / tool).symlink_to(shutil.which(tool, path=os.defpath) or require(tool))
    for name in BARE_PACKAGES:
        found = execute(["pkg-config", "--variable=pcfiledir", name], check=False).stdout.strip()
        if found:
            (folder / f"{name}.pc").symlink_to(f"{found}/{name}.pc")
    return folder


def install_source_archive(user, archive):
    user("tar", "-xf", archive)
    source, bare = f"nestprof-{VERSION}", bare_path(user)
    # CMake looks in the system's folders as well as in PATH.
    hidden = shlex.quote("-DCMAKE_IGNORE_PATH=/bin;/usr/bin;/usr/local/bin")
    make = ["make", "install", f"PREFIX={user.home}/plain", f"CMAKE_FLAGS={UNOPTIMISED} {hidden}"]
    user(*make, cwd=source, CC="clang", PATH=bare, PKG_CONFIG_LIBDIR=bare)
    cache = (user.home / source / "build/CMakeCache.txt").read_text()
    assert "MPI_C_COMPILER:FILEPATH=MPI_C_COMPILER-NOTFOUND" in cache
    assert f"CMAKE_C_COMPILER:FILEPATH={bare}/clang" in cache
    shutil.rmtree(user.home / source)
    return user.home / "plain"


def test_a_clone_with_gcc_and_its_source_archive_with_clang(home):
    """The second on a system that shows nothing optional."""
    user = User(home)
    user("git", "clone", "-q", publish_working_tree(user), "clone")
    make = ["make", f"CMAKE_FLAGS={UNOPTIMISED}"]
    user(*make, "install", f"PREFIX={home}/from-clone", cwd="clone", CC="gcc")
    user(*make, "install", "package", "PREFIX=/opt/np", f"DESTDIR={home}/staged", cwd="clone")
    assert user("git", "status", "--porcelain", cwd="clone") == ""
    packages = (home / "clone/build/packages").rename(home / "packages")
    for gone in ("origin", "clone"):
        shutil.rmtree(home / gone)

    whole = move(home / "from-clone")
    plain = move(install_source_archive(user, packages / f"nestprof-{VERSION}.tar.gz"))
    assert files_of(home / "staged/opt/np") == files_of(whole) == files_of(plain) | OPTIONAL
    assert not files_of(plain) & OPTIONAL
    for prefix in (whole, plain):
        installed.assert_it_profiles_an_mpi_program(user, prefix)
        installed.assert_it_profiles_a_python_script(user, prefix)


@pytest.mark.parametrize("source", ["folder", "git URL"])
def test_pip(home, source):
    user = User(home, unprivileged=False)  # nobody else need be able to read .tools/
    prefix, url = home / "environment", publish_working_tree(user)
    user(notebook_python(), "-m", "venv", "--without-pip", "--system-site-packages", prefix)
    python = prefix / "bin/python"
    pip = [python, "-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-cache-dir"]
    user(*pip, "." if source == "folder" else f"git+{url}", cwd="origin")
    shutil.rmtree(home / "origin")
    installed.assert_it_profiles_an_mpi_program(user, prefix)
    installed.assert_it_profiles_a_python_script(user, prefix, python)
