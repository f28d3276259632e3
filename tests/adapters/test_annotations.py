"""The ranges of Kokkos and NVTX become timers, and the program and its tools notice nothing."""

import pytest

import conda_forge
from support import execute, require

KOKKOS_CALLS = {
    "solve": 1,
    "solve/axpy": 3,
    "solve/dot": 3,
    "solve/prefix": 1,
    "solve/grid::Fill": 1,
    "output": 1,
    "push [launch]": 1,
}
NVTX_CALLS = {
    "outer": 1,
    "outer/größe€𝛼": 1,
    "outer/ex": 1,
    "outer/[unnamed]": 1,
    "outer/started": 2,
    "outer/wide ex": 1,
    "io:read": 1,
    "io:read/net:ex": 1,
    "net:ex": 0,
    "net:ex/net:send": 1,
}


def timers(nestprof, recording):
    """The rows of timers, by path."""
    rows, path = {}, []
    for row in nestprof.json("timers", recording, "--threshold", 0)["rows"]:
        path[row["depth"] :] = [row["name"]]
        if row["calls"] is not None:
            rows["/".join(path)] = row
    return rows


def calls(nestprof, recording):
    return {path: row["calls"] for path, row in timers(nestprof, recording).items()}


def record_as_alone(nestprof, *command, env=None, options=()):
    alone = execute(command, env=env)
    recording = nestprof.record(*command, env=env, options=options)
    assert (recording.stdout, recording.stderr) == (alone.stdout, alone.stderr)
    return recording


@pytest.fixture(scope="module")
def kokkos(build_program):
    require("/usr/include/trilinos/Kokkos_Core.hpp")
    flags = "-O0 -g1 -I/usr/include/trilinos -ltrilinos_kokkoscore"
    return build_program("kokkos_user.cc", flags)


@pytest.fixture(scope="module")
def toolkit():
    """The last release that has NVTX 2's library beside NVTX 3's headers."""
    (folder,) = conda_forge.environment("nvtx", "cuda-nvtx-dev=12.4").glob("targets/*")
    return folder


@pytest.fixture(scope="module")
def nvtx(build_program, toolkit):
    def build(version=3):
        flags = ["-O0", f"-I{toolkit}/include"]
        if version == 3:
            flags += ["-DNVTX_HEADER=<nvtx3/nvToolsExt.h>", "-ldl"]
        else:
            flags += ["-DNVTX_HEADER=<nvToolsExt.h>", toolkit / "lib" / "libnvToolsExt.so.1"]
            flags += [f"-Wl,-rpath,{toolkit}/lib"]
        return build_program("nvtx_user.cc", flags)

    return build


def test_kokkos_gives_timers_without_a_fence(nestprof, kokkos):
    recording = record_as_alone(nestprof, kokkos)
    assert recording.stdout == "sum 45, fences 0\n"
    assert calls(nestprof, recording) == KOKKOS_CALLS
    text = " ".join(nestprof("timers", recording).stdout.split())
    assert "for a GPU kernel, the time is that of its launch" in text


def test_samples_fall_under_a_kernel(nestprof, kokkos):
    recording = nestprof.record(kokkos, "burn")
    seconds = sum(map(float, recording.stderr.split()))
    under = nestprof.rows(recording, "--under", "axpy")["in_kernel"]["total"]
    assert under == pytest.approx(nestprof.rows(recording)["in_kernel"]["total"])
    assert timers(nestprof, recording)["solve/axpy"]["total"] > 0.95 * seconds


@pytest.mark.parametrize(
    ("kind", "named_by", "fences"),
    [("WHOLE", "variable", 20), ("PART", "argument", 8), ("NO_FENCES", "variable", 0)],
)
def test_a_kokkos_tool_keeps_its_calls(nestprof, build_program, kokkos, kind, named_by, fences):
    tool = build_program("kokkos_tool.c", f"-D{kind}", shared=True)
    if named_by == "argument":
        recording = record_as_alone(nestprof, kokkos, f"--kokkos-tools-library={tool}")
    else:
        both = {"KOKKOS_PROFILE_LIBRARY": tool, "KOKKOS_TOOLS_LIBS": tool}
        recording = record_as_alone(nestprof, kokkos, env=both)
    assert recording.stdout.endswith(f"tool: done\nsum 45, fences {fences}\n")
    expected = dict(KOKKOS_CALLS)
    if kind == "WHOLE":  # its fences wait for the kernel
        expected["push"] = expected.pop("push [launch]")
    assert calls(nestprof, recording) == expected


@pytest.mark.parametrize("variable", [None, "KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"])
def test_the_variables_of_later_releases(nestprof, build_program, variable):
    env = {variable: build_program("kokkos_tool.c", "-DWHOLE", shared=True)} if variable else None
    recording = record_as_alone(nestprof, build_program("kokkos_4_loader.c", "-ldl"), env=env)
    assert calls(nestprof, recording) == {"region": 1}


@pytest.mark.parametrize("tool", [False, True])
def test_a_kokkos_tool_that_is_named_in_code(nestprof, build_program, kokkos, tool):
    named = [build_program("kokkos_tool.c", "-DNO_FENCES", shared=True)] if tool else []
    recording = record_as_alone(nestprof, kokkos, "in_code", *named)
    assert ("tool: done" in recording.stdout) == tool
    assert calls(nestprof, recording) == KOKKOS_CALLS


@pytest.mark.parametrize("flags", ["-ldl", "-ldl -s"])
def test_a_static_kokkos_keeps_its_callbacks(nestprof, build_program, flags):
    program = build_program("kokkos_4_loader.c", flags)
    assert record_as_alone(nestprof, program, "own_callback").stdout == "region\n"


def test_a_program_that_asks_for_kokkos_tools_finds_none(nestprof, build_program):
    recording = record_as_alone(nestprof, build_program("kokkos_4_loader.c", "-ldl"), "ask")
    assert recording.stdout == "no tool\n"
    assert calls(nestprof, recording) == {"region": 1}


def test_callbacks_that_the_program_has_set_stay(nestprof, kokkos):
    assert record_as_alone(nestprof, kokkos, "own_callback").stdout.startswith("solve\n")


def test_a_missing_tool_fails_as_it_does_alone(nestprof, kokkos):
    recording = record_as_alone(nestprof, kokkos, env={"KOKKOS_PROFILE_LIBRARY": "./absent.so"})
    assert "Unable to load" in recording.stderr


def test_no_annotations_option(nestprof, kokkos):
    recording = record_as_alone(nestprof, kokkos, options=["--no-annotations"])
    assert "solve" not in nestprof("timers", recording).stdout


def test_no_variable_is_set(nestprof):
    script = "import os; print([name for name in os.environ if name[:4] in ('KOKK', 'NVTX')])"
    assert nestprof.record("/usr/bin/python3", "-c", script).stdout == "[]\n"


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("tool", [None, "whole", "only_pushes"])
def test_every_form_of_nvtx(nestprof, build_program, toolkit, nvtx, version, tool):
    library = build_program("nvtx_tool.cc", f"-O0 -I{toolkit}/include", shared=True)
    env = {
        "NVTX_INJECTION64_PATH": library if tool else None,
        "ONLY_PUSHES": 1 if tool == "only_pushes" else None,
    }
    recording = record_as_alone(nestprof, nvtx(version), "forms", env=env)
    assert ("tool: RangePushA" in recording.stdout) == bool(tool)
    assert calls(nestprof, recording) == NVTX_CALLS


@pytest.mark.parametrize("linking", ["-pie", "-no-pie", "-Wl,-z,now -fno-plt", "-s"])
def test_lookups_stay_as_they_are(nestprof, build_program, toolkit, linking):
    program = build_program("nvtx_bystander.cc", f"-I{toolkit}/include -ldl {linking}")
    recording = record_as_alone(nestprof, program)
    assert recording.stdout == "own lookup 1, missing 1, error 1, cleared 1\n"
    assert calls(nestprof, recording) == {"range": 1}


def test_the_next_definition_is_that_after_the_caller(nestprof, build_program, toolkit):
    flags = f"-I{toolkit}/include -DLIBRARY -ldl"
    library = build_program("nvtx_bystander.cc", flags, shared=True)
    script = f"import ctypes; print(ctypes.CDLL('{library}', ctypes.RTLD_GLOBAL).finds_itself())"
    recording = record_as_alone(nestprof, "/usr/bin/python3", "-Sc", script)
    assert recording.stdout == "0\n"
    assert calls(nestprof, recording) == {"range": 1}


def test_an_nvtx_tool_that_is_linked_in_starts(nestprof, build_program, toolkit):
    program = build_program("nvtx_bystander.cc", f"-I{toolkit}/include -DWITH_TOOL -ldl")
    assert record_as_alone(nestprof, program).stdout.startswith("tool: started\n")


def test_samples_fall_under_a_range(nestprof, nvtx):
    recording = nestprof.record(nvtx(), "burn")
    under = nestprof.rows(recording, "--under", "work")["in_range"]["total"]
    assert under == pytest.approx(nestprof.rows(recording)["in_range"]["total"])
    assert timers(nestprof, recording)["work"]["total"] > 0.95 * float(recording.stdout)


def test_another_thread_ends_a_range(nestprof, nvtx):
    recording = nestprof.record(nvtx(), "handed_over")
    least, most = map(float, recording.stdout.split())
    assert 0.95 * least < timers(nestprof, recording)["request"]["total"] < 1.05 * most


def test_unbalanced_ranges_and_endless_names(nestprof, nvtx):
    counted = calls(nestprof, record_as_alone(nestprof, nvtx(), "careless"))
    assert counted["[other annotations]"] == 30001 - 10000
    assert (counted["[unnamed]"], counted["step 0"], counted["step 1"]) == (1, 2, 2)
    assert max(path.count("/") for path in counted) == 255
