"""Is it vectorised: `top --mix`, `lines`, and the report's word on a scalar loop."""

import csv
import platform
import shutil

import pytest

import support

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the kernels are x86-64")

FIELDS = ["vector", "vector_bits", "memory_share", "division_share"]
RELEASED_LINES = ["name", "file", "line", "self", "total", "text"]
RELEASED_TOP = [
    *("name", "module", "stage", "self", "total", "calls", "min", "max", "min_rank", "max_rank"),
    *("kind", "flops", "position", "self_samples", "total_samples", "full_name", "file", "line"),
]
FAST = ["--rate", 1000]


@pytest.fixture(scope="module")
def program(build_program, require):
    require("/usr/include/Zydis/Zydis.h")
    return build_program("mix_kernels.c", "-lm")


@pytest.fixture(scope="module")
def kernels(module_nestprof, program):
    others = [word for name in ("sse", "avx2", "chase", "divide") for word in (name, 0.3)]
    return module_nestprof.record(program, "scalar", 1.2, "both", 0.3, *others, options=FAST)


@pytest.fixture(scope="module")
def rows(module_nestprof, kernels):
    return module_nestprof.rows(kernels)


def test_scalar_arithmetic(rows):
    assert [rows["scalar"][field] for field in FIELDS] == [0, None, 0, 0]


def test_packed_arithmetic_and_its_width(rows):
    assert (rows["sse"]["vector"], rows["sse"]["vector_bits"]) == (1, 128)


@pytest.mark.parametrize("name", ["inlined", "avx2"])
def test_a_function_has_the_mix_of_what_was_inlined_into_it(rows, kernels, name):
    if "no avx2" in kernels.stdout:
        pytest.skip("this processor has no AVX2")
    assert (rows[name]["vector"], rows[name]["vector_bits"]) == (1, 256)


def test_a_pointer_chase_is_memory_and_has_no_floating_point(rows):
    assert rows["chase"]["memory_share"] >= 0.9
    assert rows["chase"]["vector"] is None


def test_divisions(rows):
    assert rows["divide"]["division_share"] >= 0.9
    assert rows["divide"]["vector"] == 0


def test_a_caller_does_not_take_the_mix_of_its_callees(rows):
    assert rows["main"]["vector"] is None


@pytest.mark.parametrize(
    "choice, packed",
    [(["--thread", 0], 0), (["--thread", 1], 1), (["--under", "either_packed"], 1)]
    + [(["--exclude", "either_packed"], 0), (["--metric", "wall", "--thread", 1], 1)],
)
def test_the_mix_is_that_of_the_chosen_threads_and_paths(nestprof, kernels, rows, choice, packed):
    assert 0 < rows["either"]["vector"] < 1
    assert nestprof.rows(kernels, *choice)["either"]["vector"] == packed


def test_a_sum_of_runs_keeps_it(nestprof, kernels, rows):
    summed = {row["name"]: row for row in nestprof.json("top", kernels, kernels)["rows"]}
    assert summed["either"]["vector"] == pytest.approx(rows["either"]["vector"])


def test_rows_can_be_chosen_by_it(nestprof, kernels):
    assert {"scalar", "divide"} == set(nestprof.rows(kernels, "--where", "vector < 1%"))


def test_text_has_one_column_more_and_the_rest_on_request(nestprof, kernels):
    def table(*options):
        lines = nestprof("top", kernels, "--match", "^sse$", *options, check=True).stdout
        return [line.split() for line in lines.splitlines()[2:4]]

    assert table()[0][-3:] == ["vector", "name", "module"]
    titles, cells = table("--mix")
    assert titles[-6:-1] == ["vector", "bits", "memory", "division", "name"]
    assert cells[-6:-1] == ["100.0%", "128", "0.0%", "0.0%", "sse"]


def test_csv_has_the_new_columns_last(nestprof, kernels):
    for view in (["top", kernels], ["report", kernels], ["lines", kernels, "^scalar$"]):
        titles = next(csv.reader(nestprof(*view, "--format", "csv").stdout.splitlines()))
        assert titles == (RELEASED_LINES if view[0] == "lines" else RELEASED_TOP) + FIELDS


def test_lines(nestprof, kernels):
    lines = nestprof.json("lines", kernels, "^scalar$")["rows"]
    assert [line["vector"] for line in lines if "scalar's line" in line["text"]] == [0]
    assert all(line["memory_share"] is None for line in lines if line["total"] == 0)
    assert "Its floating point is scalar." in nestprof("lines", kernels, "^scalar$").stdout
    text = nestprof("lines", kernels, "^sse$", "--mix").stdout
    assert "100.0% packed, mostly in 128 bits" in text and "division" in text


def hot_spot(nestprof, *arguments):
    return " ".join(nestprof("report", *arguments, check=True).stdout.split())


def test_the_report_mentions_a_scalar_loop_alone(nestprof, kernels):
    assert "Its loop is scalar: none of" in hot_spot(nestprof, kernels, "--under", "^scalar$")
    for name in ("^sse$", "^chase$"):
        assert "is scalar" not in hot_spot(nestprof, kernels, "--under", name)


def test_the_report_does_not_ask_to_vectorise_libm(nestprof, program):
    recording = nestprof.record(program, "libm", 0.4, options=FAST)
    modules = nestprof.rows(recording, "--by", "module")
    assert [row["vector"] < 0.5 for name, row in modules.items() if "libm." in name] == [True]
    assert "is scalar" not in hot_spot(nestprof, recording)


def lacks(nestprof, *arguments):
    """What `top` says is lacking, where no row has a mix."""
    top = nestprof.json("top", *arguments, "--mix")
    assert top["rows"] and all(row[field] is None for row in top["rows"] for field in FIELDS)
    assert top["vector_unknown"] in top["warnings"]
    return top["vector_unknown"]


def test_what_other_profiles_lack(nestprof, kernels):
    folded = support.ROOT / "tests/fuzz/seeds/folded/stacks"
    assert "needs the samples of `nestprof run`" in lacks(nestprof, folded)
    assert "too old" in lacks(nestprof, support.ROOT / "tests/fixtures/v1/serial.nprof")
    assert "no time axis" in lacks(nestprof, kernels, "--from", "50%")


def test_an_event_has_no_mix_and_says_so(nestprof, program):
    event = ["--event", "task-clock"]
    done = nestprof("run", "-q", "-o", "p.nprof", *FAST, *event, program, "sse", 0.2)
    if "cannot sample" in done.stderr:
        pytest.skip(done.stderr)
    assert "samples of `cpu`" in lacks(nestprof, "p.nprof", "--metric", "task-clock")


def test_the_file_keeps_the_mix_but_a_run_directory_needs_the_binary(nestprof, program, tmp_path):
    copy = shutil.copy(program, tmp_path / "kernels")
    env = {"LD_PRELOAD": support.RUNTIME, "NESTPROF_OUTPUT": "p.nprof", "NESTPROF_RATE": 1000}
    support.execute([copy, "sse", 0.3], env=env, cwd=tmp_path)
    nestprof("convert", "p.nprof.d", "--to", "nprof", "-o", "kept.nprof", check=True)
    copy.unlink()
    assert nestprof.rows("kept.nprof")["sse"]["vector"] == 1
    top = nestprof.json("top", "p.nprof.d")
    assert "kernels was missing or rebuilt" in top["vector_unknown"]
    assert {row["memory_share"] for row in top["rows"] if row["module"] == "kernels"} == {None}
