"""Every way to install the build under test gives a tree that works elsewhere.

Whatever needs a build of its own is in test_release_builds.py and test_portable.py.
"""

import ast
import re
import sys
import tempfile
from pathlib import Path

import pytest

import installed
from installed import CLEAN, PYTHON_FOLDER, SLOW, VERSION, files_of, move, pkg_config
from python_package import printed_by
from support import BUILD, ROOT, Nestprof, execute, require
from timers import Table

EXAMPLES = ROOT / "examples"
WAYS = ["make install", "DESTDIR", "binary archive", "deb"]


@pytest.fixture(scope="module")
def user():
    with installed.new_home() as home:
        yield installed.User(home)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    for tool in ("dpkg-shlibdeps", "gfortran", "mpicc"):
        require(tool)
    folder = tmp_path_factory.mktemp("packages")
    cpack = ["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder]
    execute(cpack, env=CLEAN, timeout=SLOW)
    return folder


@pytest.fixture(scope="module")
def installs(user, packages):
    """The prefix of each way to install, none of them where it was put."""
    install = ["cmake", "--install", BUILD, "--prefix"]
    execute([*install, user.home / "installed"], env=CLEAN)
    execute([*install, "/opt/np"], env=CLEAN | {"DESTDIR": user.home / "staged"}, umask=0o022)
    (binary,) = packages.glob(f"nestprof-{VERSION}-linux-*.tar.gz")
    (deb,) = packages.glob(f"nestprof_{VERSION}_*.deb")
    execute(["tar", "-xf", binary], cwd=user.home)
    execute(["dpkg-deb", "-x", deb, user.home / "deb"])
    return {
        "make install": move(user.home / "installed"),
        "DESTDIR": user.home / "staged/opt/np",
        "binary archive": move(user.home / binary.name.removesuffix(".tar.gz")),
        "deb": user.home / "deb/usr",
    }


@pytest.mark.parametrize("way", ["binary archive", "deb"])
def test_it_profiles_an_mpi_program_and_a_python_script(user, installs, way):
    installed.assert_it_profiles_an_mpi_program(user, installs[way])
    installed.assert_it_profiles_a_python_script(user, installs[way])


@pytest.mark.parametrize("way", WAYS)
def test_the_python_package_finds_its_installation(installs, way):
    folder = installs[way] / PYTHON_FOLDER
    assert (folder / "nestprof/py.typed").exists()
    source = "print(json.dumps(nestprof.load(sys.argv[1]).info()[0]['ranks']))"
    profile, env = ROOT / "tests/fixtures/v1/flame.nprof", {"PYTHONPATH": folder, "PATH": "/none"}
    assert printed_by(sys.executable, source, profile, env=env) == 2


def test_each_way_installs_the_same_files(installs):
    files = files_of(installs["make install"])
    optional = {"lib/nestprof/mpi-team.so", "include/nestprof.mod"}
    for_debian = {
        "share/man/man1/nestprof.1": "share/man/man1/nestprof.1.gz",
        "share/zsh/site-functions/_nestprof": "share/zsh/vendor-completions/_nestprof",
        "share/doc/nestprof/LICENSE": "share/doc/nestprof/copyright",
    }
    assert files >= {*optional, *for_debian, "share/bash-completion/completions/nestprof"}
    assert files_of(installs["DESTDIR"]) == files_of(installs["binary archive"]) == files
    assert files_of(installs["deb"]) == {for_debian.get(name, name) for name in files}


def test_no_library_is_looked_for_where_it_was_built(installs):
    for prefix in installs.values():
        for path in [prefix / "bin/nestprof", *prefix.glob("lib/**/*.so")]:
            assert str(BUILD) not in execute(["readelf", "--dynamic", path]).stdout, path


def test_the_source_archive_holds_what_git_does(user):
    require("git")
    installed.publish_working_tree(user)
    user("cmake", "-S", ".", "-B", "build", "-DNESTPROF_MPI=OFF", cwd="origin")
    user("cpack", "--config", "build/CPackSourceConfig.cmake", cwd="origin")
    names = user("tar", "-tf", f"origin/build/packages/nestprof-{VERSION}.tar.gz").splitlines()
    files = {name.partition("/")[2] for name in names if not name.endswith("/")}
    assert files == set(user("git", "ls-files", cwd="origin").splitlines())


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


def test_pictures_without_graphviz(nestprof, tmp_path):
    profile, env = ROOT / "tests/fixtures/v1/flame.nprof", {"PATH": tmp_path}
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
    prefix = installs["make install"]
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
    """A Fortran program compiles the module itself here, as it must with another compiler."""
    prefix = installs["binary archive"]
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
