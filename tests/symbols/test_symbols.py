"""Names, inlined calls and lines, against programs whose source says what they must be."""

import lzma
import os
import re
import shutil

import pytest

from support import PROGRAMS, execute

OTHER = PROGRAMS / "symbols_other.c"
NAMED = {"main", "outer", "twin", "from_header"}


def top(nestprof, profile, *arguments, **options):
    return nestprof.json("top", profile, "-n", 0, *arguments, **options)["rows"]


def names(nestprof, profile, *arguments, **options):
    return [row["name"] for row in top(nestprof, profile, *arguments, **options)]


def line_of(comment):
    lines = (PROGRAMS / "symbols_main.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if comment in line)


def copy_of(build_program, directory, *flags):
    return shutil.copy(build_program("symbols_main.c", [OTHER, *flags]), directory / "program")


def split_debug_file(program, debug_file):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    execute(["objcopy", "--only-keep-debug", program, debug_file])
    execute(["strip", program])


def record_unpacked(nestprof, program):
    """A copy of the run directory, which gets its names only when it is read."""
    script = '"$0" && cp -r unpacked.nprof.d run'
    nestprof("run", "-q", "-o", "unpacked.nprof", "sh", "-c", script, program, check=True)
    return nestprof.directory / "run"


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", "-gdwarf-5 -pie -fPIE"),
        ("gcc", "-gdwarf-4 -no-pie -gz"),
        ("gcc", "-Wl,--compress-debug-sections=zstd"),
        ("gcc", "-flto"),
        ("clang", "-gdwarf-5"),
        ("clang", "-gdwarf-4"),
    ],
)
def test_static_and_inlined_functions(nestprof, build_program, compiler, flags):
    profile = nestprof.record(build_program("symbols_main.c", [OTHER, *flags.split()], compiler))
    found = names(nestprof, profile)
    assert sum(name.startswith("twin") for name in found) == 2
    assert sum(name.startswith("from_header") for name in found) == 1

    rows = nestprof.rows(profile)
    assert rows["outer"]["total"] == rows["inner"]["total"] > 0
    assert rows["outer"]["self"] == 0
    folded = nestprof.rows(profile, "--no-inline")
    assert "inner" not in folded
    assert folded["outer"]["self"] >= rows["inner"]["self"] > 0

    lines = " ".join(names(nestprof, profile, "--by", "line"))
    for comment in ("inner's line", "outer's line"):
        assert re.search(rf"symbols_main\.c:{line_of(comment)}\b", lines)


def test_units_of_two_compilers_have_lines(nestprof, build_program, tmp_path):
    """gcc lists its unit in .debug_aranges, and clang does not."""
    execute(["gcc", "-O2", "-g", "-fPIC", "-c", OTHER, "-o", tmp_path / "other.o"])
    program = build_program("symbols_main.c", [tmp_path / "other.o", "-gz"], "clang")
    lines = " ".join(names(nestprof, nestprof.record(program), "--by", "line"))
    assert "symbols_other.c:" in lines
    assert "symbols_main.c:" + str(line_of("inner's line")) in lines


@pytest.mark.parametrize(("method", "damaged"), [("zlib", -1), ("zstd", 24)])
def test_damaged_compressed_dwarf_leaves_the_symbols(
    nestprof, build_program, tmp_path, method, damaged
):
    """The damage is in zlib's checksum, and in zstd's signature after the section's header."""
    program = copy_of(build_program, tmp_path, f"-Wl,--compress-debug-sections={method}")
    sections = execute(["readelf", "-SW", program]).stdout
    start, size = re.search(r"\.debug_info +\w+ +\w+ (\w+) (\w+)", sections).groups()
    content = bytearray(program.read_bytes())
    content[int(start, 16) + damaged % int(size, 16)] ^= 1
    program.write_bytes(content)
    found = names(nestprof, nestprof.record(program))
    assert "outer" in found
    assert "inner" not in found


def test_static_functions_stay_apart_without_dwarf(nestprof, build_program):
    found = names(nestprof, nestprof.record(build_program("symbols_main.c", [OTHER, "-g0"])))
    assert "outer" in found
    assert sum(name.startswith("twin") for name in found) == 2


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_function_is_one_row_whether_inlined_or_not(nestprof, build_program, compiler):
    profile = nestprof.record(build_program("symbols_classes.cc", compiler=compiler))
    short, full = names(nestprof, profile), names(nestprof, profile, "--full-names")
    for name, arguments in [
        ("physics::Stepper<float>::operator()", "(int) const"),
        ("(anonymous namespace)::hidden", "(long)"),
    ]:
        assert [found for found in short if found.startswith(name)] == [name]
        assert [found for found in full if found.startswith(name)] == [name + arguments]


@pytest.mark.parametrize("flags", ["-fno-inline -g0", "-fwhole-program"])
def test_fortran_module_procedure(nestprof, build_program, flags):
    profile = nestprof.record(build_program("symbols_module.f90", flags))
    assert "heat::step" in names(nestprof, profile)


def test_openmp_body_is_named_after_its_function(nestprof, build_program):
    profile = nestprof.record(build_program("symbols_openmp.cc", "-fopenmp"))
    assert "physics::solve [omp:6]" in names(nestprof, profile)


def test_system_code_has_its_known_names(nestprof, build_program):
    found = names(nestprof, nestprof.record(build_program("symbols_system.c")))
    assert {"malloc", "free", "time"} <= set(found)
    assert not [name for name in found if re.search("^__GI_|__libc_malloc|cfree|@GLIBC", name)]


def test_stripped_functions_are_named_by_their_start(nestprof, build_program, tmp_path):
    program = copy_of(build_program, tmp_path)
    symbols = [
        line.split() for line in execute(["nm", "--defined-only", program]).stdout.splitlines()
    ]
    starts = {f"program+{int(address, 16):#x}": name for address, _, name in symbols}
    execute(["strip", program])
    found = names(nestprof, nestprof.record(program))
    assert not NAMED & set(found)
    seen = [starts[name] for name in found if name.startswith("program+") and name in starts]
    assert sorted(name for name in seen if name in NAMED) == [
        "from_header",
        "from_header",
        "main",
        "outer",
        "twin",
        "twin",
    ]


def with_mini_debug_info(program, spoil=bytes):
    """Strips a program as RPM does: it keeps, in xz, the symbols that it does not export."""
    mini = program.with_name("mini")
    execute(["objcopy", "--only-keep-debug", program, mini])
    execute(["objcopy", "--strip-debug", "--strip-symbol=main", mini])
    mini.write_bytes(spoil(lzma.compress(mini.read_bytes())))
    execute(["strip", program])
    execute(["objcopy", f"--add-section=.gnu_debugdata={mini}", program])
    return program


def test_mini_debug_info_adds_to_the_exported_names(nestprof, build_program, tmp_path):
    program = with_mini_debug_info(copy_of(build_program, tmp_path, "-rdynamic"))
    found = names(nestprof, nestprof.record(program))
    assert set(found) >= NAMED
    assert not [name for name in found if name.startswith("program+")]


@pytest.mark.parametrize("spoil", [lambda xz: xz[:200], lambda xz: b"", lambda xz: xz[::-1]])
def test_damaged_mini_debug_info_leaves_the_exported(nestprof, build_program, tmp_path, spoil):
    program = with_mini_debug_info(copy_of(build_program, tmp_path, "-rdynamic"), spoil)
    found = names(nestprof, nestprof.record(program))
    assert "main" in found
    assert "twin" not in found


def test_a_module_is_named_after_its_real_file(nestprof, build_program, tmp_path):
    shutil.copy(build_program(OTHER, shared=True), tmp_path / "libreal.so.1")
    (tmp_path / "libface.so").symlink_to("libreal.so.1")
    program = build_program("symbols_main.c", [f"-L{tmp_path}", "-lface", f"-Wl,-rpath={tmp_path}"])
    modules = names(nestprof, nestprof.record(program), "--by", "module")
    assert "libreal.so.1" in modules
    assert "libface.so" not in modules


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_debug_link_is_followed_only_if_it_matches(nestprof, build_program, tmp_path, build_id):
    program = copy_of(build_program, tmp_path, f"-Wl,--build-id={build_id}")
    debug_file = tmp_path / ".debug" / "program.debug"
    split_debug_file(program, debug_file)
    execute(["objcopy", f"--add-gnu-debuglink={debug_file}", program])
    run = record_unpacked(nestprof, program)
    assert {"outer", "inner"} <= set(names(nestprof, run))
    shutil.copy(build_program("symbols_main.c", [OTHER, "-O1"]), debug_file)
    assert not NAMED & set(names(nestprof, run))


def test_debug_file_by_build_id_outlives_the_binary(nestprof, build_program, tmp_path):
    program = copy_of(build_program, tmp_path, "-Wl,--build-id=0x0123456789abcdef")
    split_debug_file(program, tmp_path / "debug" / ".build-id" / "01" / "23456789abcdef.debug")
    run = record_unpacked(nestprof, program)
    env = {"NESTPROF_DEBUG_PATH": tmp_path / "debug"}
    assert {"outer", "inner"} <= set(names(nestprof, run, env=env))
    program.unlink()
    assert {"outer", "inner"} <= set(names(nestprof, run, env=env))


def test_debug_information_shared_by_dwz(nestprof, build_program, require, tmp_path):
    program = shutil.copy(build_program("symbols_classes.cc"), tmp_path / "program")
    shutil.copy(program, tmp_path / "sibling")
    execute([require("dwz"), "-m", "common.debug", "program", "sibling"], cwd=tmp_path)
    run = record_unpacked(nestprof, program)
    assert "symbols_classes.cc:" in " ".join(names(nestprof, run, "--by", "line"))
    assert names(nestprof, run).count("(anonymous namespace)::hidden") == 1
    (tmp_path / "common.debug").unlink()
    assert "(anonymous namespace)::hidden" in names(nestprof, run)


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_rebuilt_binary_gives_no_names(nestprof, build_program, tmp_path, build_id):
    flag = f"-Wl,--build-id={build_id}"
    run = record_unpacked(nestprof, copy_of(build_program, tmp_path, flag))
    copy_of(build_program, tmp_path, flag, "-O1")
    view = nestprof.json("top", run, "-n", 0)
    assert not NAMED & {row["name"] for row in view["rows"]}
    assert any("program was rebuilt" in warning for warning in view["warnings"])


@pytest.mark.parametrize("replace", [lambda path: None, os.mkfifo, lambda path: path.touch()])
def test_unreadable_binary_gives_no_names(nestprof, build_program, tmp_path, replace):
    program = copy_of(build_program, tmp_path)
    run = record_unpacked(nestprof, program)
    program.unlink()
    replace(program)
    view = nestprof.json("top", run, "-n", 0)
    assert any(row["name"].startswith("program+0x") for row in view["rows"])
    assert any("program cannot be read" in warning for warning in view["warnings"])
