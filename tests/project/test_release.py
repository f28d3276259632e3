"""Every way to install gives a tree that works with the source and the build gone.

Two builds serve it all, both by an ordinary user: a clone with GCC, which also makes the packages,
and its source archive with Clang, on a system that shows nothing optional.
"""

import ast
import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from python_package import printed_by
from support import ROOT, Nestprof, execute, require
from timers import Table

VERSION = re.search(r"nestprof VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
EXAMPLES = ROOT / "examples"
NOBODY = 65534
SLOW = 1800  # seconds
UNOPTIMISED = "-DCMAKE_BUILD_TYPE=None -DNESTPROF_WERROR=ON"
# What a calling `make test`, or its user, must not pass on.
CLEAN = dict.fromkeys(["MAKEFLAGS", "MFLAGS", "MAKELEVEL", "BUILD", "CMAKE_FLAGS", "DESTDIR"])
CLEAN |= dict.fromkeys(["FC", "TMPDIR", "LD_LIBRARY_PATH"])
BINUTILS = ["ar", "as", "ld", "objcopy", "ranlib"]
BARE_TOOLS = [*BINUTILS, "clang", "cmake", "make", "nproc", "pkg-config", "sh", "uname"]
BARE_PACKAGES = ["libdw", "libelf", "libzstd", "zlib", "jansson", "liblzma", "bzip2"]
WITH_EVERYTHING = ["clone", "DESTDIR", "binary archive", "deb"]


class User:
    """Runs commands without privileges, in a home of its own."""

    def __init__(self, home):
        self.home = home
        self.identity = {}
        if os.geteuid() == 0:
            os.chown(home, NOBODY, NOBODY)
            self.identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def __call__(self, *command, cwd=".", **env):
        env = CLEAN | {"HOME": self.home, "PATH": "/usr/local/bin:" + os.defpath} | env
        return execute(command, cwd=self.home / cwd, env=env, timeout=SLOW, **self.identity).stdout


@pytest.fixture(scope="module")
def user():
    # Not pytest's folder, which other users cannot enter.
    with tempfile.TemporaryDirectory(prefix="nestprof-release-", dir="/tmp") as home:
        yield User(Path(home))


def publish_working_tree(user):
    """A repository of the files as they are now, whether or not git knows them."""

    def generated(folder, names):
        at_top = ["build*", "node_modules", ".tools", ".git"] if Path(folder) == ROOT else []
        return shutil.ignore_patterns("__pycache__", ".*_cache", *at_top)(folder, names)

    shutil.copytree(ROOT, user.home / "origin", symlinks=True, ignore=generated)
    execute(["chown", "-R", "--reference", user.home, user.home / "origin"])
    user("git", "init", "-q", cwd="origin")
    user("git", "add", "-A", cwd="origin")
    author = ["-c", "user.name=A user", "-c", "user.email=user@example.org"]
    user("git", *author, "commit", "-qm", "The working tree", cwd="origin")
    return (user.home / "origin").as_uri()


def move(prefix):
    return prefix.rename(prefix.with_name(f"{prefix.name}-moved"))


@pytest.fixture(scope="module")
def packages(user):
    """Builds a clone, installs it twice, and leaves only that and its packages."""
    for tool in ("git", "dpkg-shlibdeps", "gfortran", "mpicc"):
        require(tool)
    user("git", "clone", "-q", publish_working_tree(user), "clone")
    make = ["make", f"CMAKE_FLAGS={UNOPTIMISED}"]
    user(*make, "install", f"PREFIX={user.home}/from-clone", cwd="clone", CC="gcc")
    user(*make, "install", "package", "PREFIX=/opt/np", f"DESTDIR={user.home}/staged", cwd="clone")
    assert user("git", "status", "--porcelain", cwd="clone") == ""
    (user.home / "tracked").write_text(user("git", "ls-files", cwd="clone"))
    folder = (user.home / "clone/build/packages").rename(user.home / "packages")
    for gone in ("origin", "clone", folder / "_CPack_Packages"):
        shutil.rmtree(user.home / gone)
    return folder


@pytest.fixture(scope="module")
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


def install_source_archive(user, packages, bare_path):
    user("tar", "-xf", packages / f"nestprof-{VERSION}.tar.gz")
    source = f"nestprof-{VERSION}"
    # CMake looks in the system's folders as well as in PATH.
    hidden = shlex.quote("-DCMAKE_IGNORE_PATH=/bin;/usr/bin;/usr/local/bin")
    make = ["make", "install", f"PREFIX={user.home}/plain", f"CMAKE_FLAGS={UNOPTIMISED} {hidden}"]
    user(*make, cwd=source, CC="clang", PATH=bare_path, PKG_CONFIG_LIBDIR=bare_path)
    cache = (user.home / source / "build/CMakeCache.txt").read_text()
    assert "MPI_C_COMPILER:FILEPATH=MPI_C_COMPILER-NOTFOUND" in cache
    assert f"CMAKE_C_COMPILER:FILEPATH={bare_path}/clang" in cache
    shutil.rmtree(user.home / source)
    return user.home / "plain"


@pytest.fixture(scope="module")
def installs(user, packages, bare_path):
    """The prefix of each way to install, none of them where it was put."""
    (binary,) = packages.glob(f"nestprof-{VERSION}-linux-*.tar.gz")
    (deb,) = packages.glob(f"nestprof_{VERSION}_*.deb")
    user("tar", "-xf", binary)
    user("dpkg-deb", "-x", deb, "deb")
    return {
        "clone": move(user.home / "from-clone"),
        "DESTDIR": user.home / "staged/opt/np",
        "binary archive": move(user.home / binary.name.removesuffix(".tar.gz")),
        "deb": user.home / "deb/usr",
        "source archive": move(install_source_archive(user, packages, bare_path)),
    }


def pkg_config(prefix, *arguments):
    env = {"PKG_CONFIG_LIBDIR": prefix / "lib/pkgconfig"}
    return shlex.split(execute(["pkg-config", *arguments], env=env).stdout)


@pytest.mark.parametrize("way", [*WITH_EVERYTHING, "source archive"])
def test_it_profiles_an_mpi_program_and_writes_the_page(user, installs, way):
    prefix, folder = installs[way], f"job of {way}"
    command = prefix / "bin/nestprof"
    user("mkdir", folder)
    flags = pkg_config(prefix, "--cflags", "--libs", "nestprof")
    source = prefix / "share/doc/nestprof/examples/flame.c"
    short = user.home / folder / "flame.c"
    short.write_text(source.read_text().replace("STEPS = 400", "STEPS = 40"))
    short.chmod(0o644)
    user("mpicc", "-O2", "-g", "-DUSE_MPI", short, "-o", "flame", *flags, "-lm", cwd=folder)
    launch = ["mpirun", "--oversubscribe", "-n", 2, command, "run", "./flame"]
    sessions = dict.fromkeys(["OMPI_MCA_orte_tmpdir_base", "PRTE_MCA_prte_tmpdir_base"], user.home)
    user(*launch, cwd=folder, **sessions)
    user(command, "html", "flame.nprof", "-o", "page.html", cwd=folder)

    nestprof = Nestprof(user.home / folder, command)
    assert nestprof.json("ranks", "flame.nprof")["late_rank"] == 1
    assert Table(nestprof, "flame.nprof")["time step", "exchange", "MPI_Sendrecv"]["calls"] == 80
    assert nestprof.rows("flame.nprof")["react"]["total"] > 0
    assert "chemistry" in (user.home / folder / "page.html").read_text()
    assert nestprof("--version").stdout == f"nestprof {VERSION}\n"


@pytest.mark.parametrize("way", [*WITH_EVERYTHING, "source archive"])
def test_the_python_package_finds_its_installation(installs, way):
    folder = installs[way] / "lib/python3/dist-packages"
    assert (folder / "nestprof/py.typed").exists()
    source = "print(json.dumps(nestprof.load(sys.argv[1]).info()[0]['ranks']))"
    profile, env = ROOT / "tests/fixtures/v1/flame.nprof", {"PYTHONPATH": folder, "PATH": "/none"}
    assert printed_by(sys.executable, source, profile, env=env) == 2


def files_of(prefix):
    return {str(path.relative_to(prefix)) for path in prefix.rglob("*") if not path.is_dir()}


def test_each_way_installs_the_same_files(installs):
    files = files_of(installs["clone"])
    optional = {"lib/nestprof/mpi-team.so", "include/nestprof.mod"}
    for_debian = {
        "share/man/man1/nestprof.1": "share/man/man1/nestprof.1.gz",
        "share/zsh/site-functions/_nestprof": "share/zsh/vendor-completions/_nestprof",
        "share/doc/nestprof/LICENSE": "share/doc/nestprof/copyright",
    }
    assert files >= {*optional, *for_debian, "share/bash-completion/completions/nestprof"}
    assert files_of(installs["DESTDIR"]) == files_of(installs["binary archive"]) == files
    assert files_of(installs["deb"]) == {for_debian.get(name, name) for name in files}
    assert files_of(installs["source archive"]) == files - optional


def test_no_library_is_looked_for_where_it_was_built(user, installs):
    for prefix in installs.values():
        for path in [prefix / "bin/nestprof", *prefix.glob("lib/**/*.so")]:
            assert str(user.home) not in execute(["readelf", "--dynamic", path]).stdout, path


def test_the_source_archive_holds_what_git_does(user, packages):
    names = user("tar", "-tf", packages / f"nestprof-{VERSION}.tar.gz").splitlines()
    files = {name.partition("/")[2] for name in names if not name.endswith("/")}
    assert files == set((user.home / "tracked").read_text().splitlines())


def test_the_deb_depends_on_what_it_links_but_not_on_mpi(packages):
    (deb,) = packages.glob("*.deb")

    def field(name):
        return execute(["dpkg-deb", "--field", deb, name]).stdout

    depends = {re.sub(r"t64$", "", item.split()[0]) for item in field("Depends").split(",")}
    depends = {re.sub(r"^libzydis.*", "libzydis", name) for name in depends}
    assert depends - {"libgcc-s1"} == {
        "libc6",
        "libdw1",
        "libelf1",
        "libjansson4",
        "libzstd1",
        "libzydis",
        "zlib1g",
    }
    assert "mpi" in field("Suggests")
    assert field("Recommends") == "graphviz, libdeflate0\n"
    listing = execute(["dpkg-deb", "--contents", deb]).stdout.splitlines()
    assert {line.split()[1] for line in listing} == {"root/root"}


def test_pictures_without_graphviz(installs, bare_path, tmp_path):
    nestprof = Nestprof(tmp_path, installs["source archive"] / "bin/nestprof")
    profile, env = ROOT / "tests/fixtures/v1/flame.nprof", {"PATH": bare_path}
    graph = nestprof("graph", profile, "-o", "graph.svg", env=env, check=True)
    assert "Graphviz is not installed" in graph.stderr
    assert "react" in (tmp_path / "graph.svg.dot").read_text()
    nestprof("html", profile, "-o", "page.html", env=env, check=True)
    assert "react" in (tmp_path / "page.html").read_text()


# Of each example: a timer, and its calls on all paths.
EXAMPLE_CALLS = {
    "day.c": ("eat", 20),
    "integrate.cc": ("midpoint rule", 5),
    "heat.f90": ("diffuse", 1000),
}


def assert_example_records(prefix, program, source, static):
    """Both under the launcher and by itself."""
    needed = execute(["readelf", "--dynamic", program]).stdout
    assert ("[libnestprof.so.1]" in needed) != static
    nestprof = Nestprof(Path(tempfile.mkdtemp(dir=program.parent)), prefix / "bin/nestprof")
    execute([program], cwd=nestprof.directory, env={"NESTPROF_OUTPUT": "alone"})
    timer, calls = EXAMPLE_CALLS[source]
    for profile in ("alone", nestprof.record(program)):
        table = Table(nestprof, profile)
        assert sum(row["calls"] for path, row in table.listed if path[-1] == timer) == calls


def configure_outside_project(prefix, build, wanted, **options):
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DEXAMPLES={EXAMPLES}", f"-DWANTED={wanted}"]
    command = ["cmake", "-S", ROOT / "tests/outside_project", "-B", build, *settings]
    return execute([*command, "-DCMAKE_BUILD_TYPE=Release"], env=CLEAN, **options)


def test_find_package(installs, tmp_path):
    prefix = installs["clone"]
    configure_outside_project(prefix, tmp_path, "1.0")
    execute(["cmake", "--build", tmp_path], env=CLEAN, timeout=SLOW)
    for source in EXAMPLE_CALLS:
        for library in ("nestprof", "static"):
            program = tmp_path / f"{source}-{library}"
            assert_example_records(prefix, program, source, library == "static")
    refused = configure_outside_project(prefix, tmp_path, "2", check=False)
    assert refused.returncode != 0
    assert f"version: {VERSION}" in refused.stderr


@pytest.mark.parametrize("package", ["nestprof", "nestprof-static"])
@pytest.mark.parametrize("source", EXAMPLE_CALLS)
def test_pkg_config(installs, tmp_path, package, source):
    """With Clang's build, which leaves Fortran programs to compile the module themselves."""
    prefix = installs["source archive"]
    assert pkg_config(prefix, "--modversion", package) == [VERSION]
    compiler = {
        ".c": ["gcc"],
        ".cc": ["g++"],
        ".f90": ["gfortran", prefix / "include/nestprof.f90"],
    }
    flags = ["-O1", "-pthread", *pkg_config(prefix, "--cflags", "--libs", package)]
    execute([*compiler[Path(source).suffix], EXAMPLES / source, *flags], cwd=tmp_path)
    assert_example_records(prefix, tmp_path / "a.out", source, package.endswith("static"))


def test_the_spack_recipe_names_this_version_and_its_options():
    recipe = (ROOT / "packaging/spack_repo/nestprof/packages/nestprof/package.py").read_text()
    # Spack runs on Python 3.6, where list[str] fails as the recipe is loaded.
    nodes = ast.walk(ast.parse(recipe, feature_version=(3, 6)))
    subscripted = {ast.unparse(node.value) for node in nodes if isinstance(node, ast.Subscript)}
    assert not subscripted & {"list", "dict", "set", "tuple", "type"}
    assert "__future__" not in recipe
    assert f'version("{VERSION}")' in recipe
    assert f"/nestprof-{VERSION}.tar.gz" in recipe
    files = [ROOT / "include/CMakeLists.txt", *ROOT.glob("src/**/CMakeLists.txt")]
    lists = "".join(path.read_text() for path in files)
    for option in re.findall(r"NESTPROF_\w+", recipe):
        assert re.search(rf"(option|find_program)\({option} ", lists), option
