"""The scripts that judge everything else must themselves notice a fault."""

import pytest

import check_includes
import check_runtime
import run_tests

UNIT_PROGRAM = """
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>
#include <cmocka.h>
static void passes(void **state) {}
static void second(void **state) { SECOND; }
int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes), cmocka_unit_test(second), cmocka_unit_test(passes)};
    return cmocka_run_group_tests(tests, NULL, NULL) + STATUS;
}
"""


@pytest.mark.parametrize(
    ("second", "status", "passed", "failed", "skipped"),
    [
        ("", 0, 3, 0, 0),
        ("fail()", 0, 2, 1, 0),
        ("skip()", 0, 2, 0, 1),
        ("*(volatile int *)0 = 0", 0, 2, 1, 0),
        ("_exit(0)", 0, 1, 2, 0),
        ("", 99, 3, 1, 0),
    ],
)
def test_unit_totals(build_program, require, tmp_path, second, status, passed, failed, skipped):
    require("cmocka")
    source = tmp_path / "unit.c"
    source.write_text(UNIT_PROGRAM)
    program = build_program(source, [f"-DSECOND={second}", f"-DSTATUS={status}", "-lcmocka"])
    counts = run_tests.run_unit_program(program)
    assert (counts["passed"], counts["failed"], counts["skipped"]) == (passed, failed, skipped)


def test_include_rule_finds_a_layer_reaching_upwards(tmp_path):
    files = {
        "base/text.h": "#include <stdio.h>\n",
        "views/table.h": '#include "base/text.h"\n',
        "model/profile.c": '#include "base/text.h"\n#include "views/table.h"\n',
        "runtime/sampler.c": '#include "../base/text.h"\n',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    assert list(check_includes.violations(tmp_path)) == [
        f"{tmp_path}/model/profile.c:2: model may not include views",
        f"{tmp_path}/runtime/sampler.c:1: runtime may not include base",
    ]


def test_include_rule_finds_a_circle_of_subfolders(tmp_path):
    for folder, other in (("one", "two"), ("two", "three"), ("three", "one"), ("four", "one")):
        (tmp_path / "analysis" / folder).mkdir(parents=True)
        (tmp_path / "analysis" / folder / "a.h").write_text(f'#include "analysis/{other}/a.h"\n')
    (circle,) = check_includes.violations(tmp_path)
    assert "analysis/three/a.h:1 includes analysis/one" in circle
    assert "four" not in circle


def test_runtime_check_finds_stray_libraries_and_symbols(build_program, tmp_path):
    source, script = tmp_path / "shim.c", tmp_path / "exports.map"
    source.write_text("void listed(void) {}\nvoid stray(void) {}\n")
    script.write_text("{ global: listed; /* comment; */ absent; local: *; };")
    library = build_program(source, "-Wl,--no-as-needed -lm", shared=True)
    assert list(check_runtime.violations(str(library), str(script))) == [
        f"{library} needs libm.so.6, which is not the C library",
        f"{library} exports stray, which {script} does not list",
        f"{script} lists absent, which {library} does not export",
    ]
