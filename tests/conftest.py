"""Fixtures for the whole-command tests. $NESTPROF_BUILD names the build under test."""

import os
import signal
import tempfile

import pytest

import emulation
import harm
import pythons
import schedule
import support
from mpi_jobs import LAUNCHERS
from two_hosts import TwoHosts

# Open MPI refuses to start as root, which is what containers and CI are.
os.environ["OMPI_ALLOW_RUN_AS_ROOT"] = "1"
os.environ["OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"] = "1"
# It would settle on this anyway, but only after sleeping in its search for other networks.
os.environ.update(OMPI_MCA_pml="ob1")

# A suite started in the background, or by nohup, would pass on ignored signals to every program.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)


def pytest_addoption(parser):
    parser.addoption(
        "--soak", type=int, metavar="N", help="run the wide cases, and tests of harm N times"
    )
    parser.addoption(
        "--update-golden", action="store_true", help="write the golden files of the views anew"
    )
    parser.addoption("--emulate", choices=emulation.WAYS, help="for `make test-aarch64`")


def pytest_ignore_collect(collection_path, config):
    if collection_path == support.ROOT / "tests" / "aarch64" and not config.getoption("emulate"):
        return True
    return None


def pytest_generate_tests(metafunc):
    """A soak takes the ways to find a module in turn. Otherwise each is taken once."""
    if "unharmed" in metafunc.fixturenames:
        finders = list(harm.FINDERS)
        usual = 1 if metafunc.definition.get_closest_marker("one_finder") else len(finders)
        runs = metafunc.config.getoption("soak") or usual
        turns = [finders[run % len(finders)] for run in range(runs)]
        metafunc.parametrize("unharmed", turns, indirect=True)
    pythons.parametrize(metafunc)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if way := config.getoption("emulate"):
        items[:] = emulation.choose(way, items)
    else:
        items[:] = schedule.choose(items, soaking=bool(config.getoption("soak")))


@pytest.fixture(scope="session", autouse=True)
def emulator(request, tmp_path_factory):
    """Under --emulate, what runs the programs; otherwise None."""
    if way := request.config.getoption("emulate"):
        support.emulator = emulation.start(way, tmp_path_factory.mktemp("emulator"))
        request.addfinalizer(support.emulator.close)
    return support.emulator


@pytest.fixture(scope="session")
def each_python(request):
    """The path of each Python in turn: see pythons.parametrize."""
    return pythons.python(request.param)


@pytest.fixture
def soaking(request):
    """Whether this is a soak, for a test that has a long form and repeats itself."""
    return bool(request.config.getoption("soak"))


@pytest.fixture
def unharmed(request, nestprof):
    """unharmed(command...): see harm.Unharmed."""
    others = request.node.callspec.params | {"unharmed": None}
    return harm.Unharmed(nestprof, request.param, case=(request.function, repr(others)))


@pytest.fixture(scope="session", autouse=True)
def own_open_mpi_folder():
    """Open MPI fails when two launchers make their common folder at once, as parallel tests do."""
    with tempfile.TemporaryDirectory(prefix="mpi", ignore_cleanup_errors=True) as folder:
        os.environ.update(OMPI_MCA_orte_tmpdir_base=folder, PRTE_MCA_prte_tmpdir_base=folder)
        yield


@pytest.fixture
def nestprof(tmp_path):
    """The command under test, run in tmp_path: see support.Nestprof."""
    return support.Nestprof(tmp_path)


@pytest.fixture(scope="module")
def module_nestprof(tmp_path_factory):
    """The same for fixtures that record once for a whole module."""
    return support.Nestprof(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="session")
def build_program(tmp_path_factory):
    """build_program(source, flags, compiler, shared=, name=): see support.ProgramBuilder."""
    return support.ProgramBuilder(tmp_path_factory.mktemp("programs"))


@pytest.fixture(scope="session")
def require():
    """require(tool or package): see support.require."""
    return support.require


@pytest.fixture(params=LAUNCHERS)
def mpi(request, require):
    """The name of each MPI in turn, as a key of mpi_jobs.LAUNCHERS."""
    require(LAUNCHERS[request.param][0])
    return request.param


@pytest.fixture
def hosts(tmp_path_factory):
    support.require("ip")
    if (
        os.geteuid()
        or support.execute(["unshare", "--net", "--uts", "true"], check=False).returncode
    ):
        pytest.skip("making hosts needs the right to make namespaces")
    pair = TwoHosts(tmp_path_factory.mktemp("hosts"))
    try:
        pair.connect()
        yield pair
    finally:
        pair.remove()
