"""Input at the limits is read, and input past them refused, under caps on memory and time."""

import gzip
import os
import resource
import struct
import zlib

import pytest

from made_profiles import varint
from support import BINARY, ROOT, Nestprof

MIB = 1 << 20
DEEPEST = 200_000
SANITIZED = b"__asan_init" in BINARY.read_bytes()


def capped(memory=512, seconds=20, stack=1):
    """Options for a run within MiB of memory and of stack, and seconds of CPU time.

    The seconds are many times what is needed, and a small part of what a quadratic step takes.
    """

    def apply():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_STACK, (int(stack * MIB),) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds * (5 if SANITIZED else 1),) * 2)
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (memory * MIB,) * 2)

    return {"preexec_fn": apply, "timeout": 600}


def store(nestprof, contents, name="input"):
    path = nestprof.directory / name
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return name


def refusal(nestprof, contents, **caps):
    """The message after the file's name."""
    done = nestprof("top", store(nestprof, contents), **capped(**caps))
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert done.stderr.startswith("nestprof: input: ")
    return done.stderr.removeprefix("nestprof: input: ").strip()


def rows(nestprof, contents, *options):
    document = nestprof.json("top", store(nestprof, contents), "-n", 0, *options, **capped())
    return {row["name"]: row for row in document["rows"]}


# Compression


def zstd_frame(start, byte, mib):
    """`start` as a raw block, and then MiB of one byte in run-length blocks (RFC 8878)."""

    def block(kind, size, last=0):
        return (size << 3 | kind << 1 | last).to_bytes(3, "little")

    runs = (block(1, MIB // 8) + byte) * (8 * mib)
    return b"\x28\xb5\x2f\xfd\x00\x38" + block(0, len(start)) + start + runs + block(0, 0, 1)


def gzip_members(start, byte, mib):
    return gzip.compress(start) + gzip.compress(byte * (4 * MIB)) * (mib // 4)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def pprof(*samples, inlined=1, locations=1):
    """Each sample is its locations' ids as bytes. All of them are in the function f."""
    parts = [field(6, text) for text in (b"", b"n", b"count", b"f")]
    parts += [field(1, field(1, 1) + field(2, 2)), field(5, field(1, 1) + field(2, 3))]
    for location in range(1, locations + 1):
        parts.append(
            field(4, field(1, location) + field(4, field(1, 1) + field(2, location)) * inlined)
        )
    return b"".join(parts + [field(2, field(1, sample) + field(2, 1)) for sample in samples])


def nprof(*sections):
    """Each section is its type, its stated size and its stored bytes."""
    header = b"\x89NPROF\r\n" + struct.pack("<I", 1)
    directory = b"".join(
        struct.pack("<4s7I", kind, 1, 0, 0, 0, size, len(stored), zlib.crc32(stored))
        for kind, size, stored in sections
    ) + struct.pack("<I", len(sections))
    parts = [header, struct.pack("<I", zlib.crc32(header)), *(stored for *_, stored in sections)]
    return b"".join([*parts, directory, struct.pack("<I", zlib.crc32(directory)), b"NPROFEND"])


def section(kind, contents):
    return kind, len(contents), zstd_frame(contents, b"", 0)


def gperftools(*stacks, memory_map=b""):
    words = [0, 3, 0, 10000, 0]
    for stack in stacks:
        words += [1, len(stack), *stack]
    return struct.pack(f"<{len(words) + 3}Q", *words, 0, 1, 0) + memory_map


BOMBS = {
    "pprof": (pprof(b"\1") + b"\x32" + varint(1 << 33), b"x"),
    "gperftools": (gperftools([1]), b"\0"),
    "nprof": (nprof()[:16], b"\0"),
}


@pytest.mark.parametrize("compress", [gzip_members, zstd_frame])
@pytest.mark.parametrize("kind", BOMBS)
def test_bombs_are_refused(nestprof, kind, compress):
    start, byte = BOMBS[kind]
    message = refusal(nestprof, compress(start, byte, 16 << 10))
    assert message.startswith("byte ")
    assert "expands past the limit of 128 MiB plus 200 times" in message


@pytest.mark.parametrize("compress", [gzip_members, zstd_frame])
def test_a_bomb_of_no_format_is_refused_sooner(nestprof, compress):
    message = refusal(nestprof, compress(b"Job\n", b"~", 4) * 4096)
    assert "expands past the limit of 16 MiB plus 200 times" in message


@pytest.mark.parametrize(
    ("start", "limit"), [(b"a;b 1\n" * 20, "plus 5000 times"), (b"<petscroot>\n", "plus 200 times")]
)
def test_a_bomb_behind_a_known_format_is_refused(nestprof, start, limit):
    line = zstd_frame(b"\n#", b" ", 1)
    assert limit in refusal(nestprof, zstd_frame(start, b"", 0) + line * 20_000)


def test_text_that_repeats_itself_is_read(nestprof):
    stack = ";".join(["main", *["recurse"] * 1000]).encode() + b" 1\n"
    assert rows(nestprof, gzip.compress(stack * 1000) * 20)["recurse"]["self"] == 20_000


@pytest.mark.parametrize("inner", [gzip_members, zstd_frame])
def test_only_one_layer_of_compression_is_undone(nestprof, inner):
    assert refusal(nestprof, gzip.compress(inner(b"a;b 1\n", b"\n", 1024))).startswith("unknown")


def test_bombs_within_our_own_file_are_refused(nestprof):
    bomb = zstd_frame(b"", b"\0", 1024)
    assert "expand past the limit of 256 times" in refusal(
        nestprof, nprof((b"TEXT", 1 << 30, bomb))
    )
    assert "exceeds the limit of 1 GiB" in refusal(nestprof, nprof((b"TEXT", 2**32 - 1, bomb)))
    assert "does not expand to its stated size" in refusal(nestprof, nprof((b"TEXT", MIB, bomb)))


# Lines and counts


@pytest.mark.parametrize(("start", "line"), [(b"", 1), (b"a;b 1\n" * 20, 21), (b"Job 7\n", 2)])
def test_an_endless_line_is_refused(nestprof, start, line):
    message = refusal(nestprof, zstd_frame(start, b"x", 16 << 10))
    assert message == f"line {line} is longer than 64 MiB"


def test_a_device_without_an_end_is_refused(nestprof):
    done = nestprof("top", "/dev/zero", **capped())
    assert (done.returncode, done.stderr) == (
        2,
        "nestprof: /dev/zero: line 1 is longer than 64 MiB\n",
    )


@pytest.mark.parametrize("before", ["", "main 1\n"])
def test_the_first_stack_may_be_very_long(nestprof, before):
    assert (
        rows(nestprof, before + "main;" + "a_long_name;" * 150_000 + "leaf 7\n")["leaf"]["self"]
        == 7
    )


CSV = "Stage Name,Event Name,Rank,Count,Time,Num Messages,Message Length,Num Reductions,FLOP,{}\n"
TEXT = "--- PETSc Performance Summary: ---\n./a on a b named c with {} processors, by d Mon\n"
PROMISES = {
    "nprof records": (
        nprof(section(b"TEXT", b"\0"), section(b"CODE", varint(4_000_000_000))),
        "section CODE at byte",
    ),
    "nprof sections": (nprof()[:16] + b"\xff" * 8 + b"NPROFEND", "byte 16: the count of sections"),
    "pprof field": (pprof(b"\1") + b"\x12" + varint(1 << 40), "byte "),
    "XML ranks": ("<petscroot>\n<nprocesses>2000000000</nprocesses>\n", "line 2: the number of"),
    "text ranks": (TEXT.format(2_000_000_000), "line 2: the number of ranks is not from 1 to"),
    "CSV rank": (CSV.format(4e9) + "s,e,3999999999,1,1,0,0,0,0\n", "line 2: over 100000 ranks"),
    "CSV gap": (CSV.format(4e6) + "s,e,3999999,1,1,0,0,0,0\n", "line 2: over 100000 ranks"),
}


@pytest.mark.parametrize("kind", PROMISES)
def test_counts_that_promise_billions_are_refused(nestprof, kind):
    contents, start = PROMISES[kind]
    assert refusal(nestprof, contents, memory=128).startswith(start)


def test_huge_numbers_of_ranks_and_threads_cost_nothing(nestprof):
    assert rows(nestprof, "[1,999999999]<stdout>:a;b 3\n", "--stat", "sum")["b"]["self"] == 3
    assert rows(nestprof, "thread: 4000000000\nevents: Ir\nfn=f\n1 3\n")["f"]["self"] == 3
    cut = gperftools([1])[:-24] + struct.pack("<3Q", 1, 1 << 40, 1)
    assert sum(row["self"] for row in rows(nestprof, cut).values()) == 0.01


def test_an_arena_that_overstates_its_size_costs_nothing(nestprof):
    arena = bytearray((ROOT / "tests/fuzz/seeds/run-directory/no-launcher").read_bytes()[8:])
    struct.pack_into("<Q", arena, 16, 256 * MIB)
    (nestprof.directory / "run.d").mkdir()
    store(nestprof, arena, "run.d/1.arena")
    info = nestprof.json("info", "run.d", **capped(memory=128))
    assert info["samples"] > 0
    assert any("Only part of a file" in warning for warning in info["warnings"])


def repeat(pattern, count):
    return "".join(map(pattern.format, range(count)))


MANY = {
    "labels": (
        lambda: CSV.format(1) + repeat("METADATA\nkey{}\n1\n", 20_000),
        "line 30002: there are over 10,000 labels",
    ),
    "counters": (
        lambda: repeat("1,,event{},1,100.00,,\n", 6000),
        "line 5001: there are over 5000 counters",
    ),
    "mappings": (
        lambda: gperftools([1], memory_map=repeat("{0}0-{0}8 r-xp 0 0:0 0 /l\n", 30_000).encode()),
        "byte 88: the memory map has over 20000 stretches of code",
    ),
    "inlined in pprof": (
        lambda: pprof(b"\1", inlined=1001),
        "1,000 functions are inlined at one address",
    ),
    "inlined in a raw profile": (
        lambda: b"--- symbol\n0x1 " + b"f--" * 1001 + b"\n--- profile\n" + gperftools([1]),
        "byte 11: over 1,000 functions are inlined at one address",
    ),
}


@pytest.mark.parametrize("kind", MANY)
def test_too_many_of_one_thing_are_refused(nestprof, kind):
    make, ending = MANY[kind]
    assert refusal(nestprof, make()).endswith(ending)


@pytest.mark.skipif(SANITIZED, reason="takes a minute under the sanitizers")
def test_too_many_nodes_are_refused(nestprof):
    # 127 paths of 200,000 frames each, which share nothing, in 300 kB.
    samples = [b"\1" * 1999 + bytes([outermost]) for outermost in range(1, 128)]
    message = refusal(
        nestprof, pprof(*samples, inlined=100, locations=127), memory=1536, seconds=60
    )
    assert message.startswith("byte ")
    assert message.endswith("there are over 20 million distinct paths")


REPEATS = {
    "a long name in callgrind": lambda: (
        ("events: Ir\nob=(1) " + "o" * 400_000 + "\nfn=(1) " + "f" * 400_000 + "\n")
        + "ob=(1)\nfn=(1)\ncfn=(1)\ncalls=1 1\n1 1\n1 1\n" * 100_000
    ),
    "equals signs": lambda: "a;b 1\n" * 20 + "=" * (8 * MIB) + "operator 1\n",
    "XML logs": lambda: xml(1) + "<petscroot>\n" * 500_000,
    "mappings": lambda: gperftools(
        *[[1] * 1000] * 1000, memory_map=repeat("{0}10-{0}18 r-xp 0 0:0 0 /l\n", 20_000).encode()
    ),
}


@pytest.mark.parametrize("kind", REPEATS)
def test_repetition_takes_linear_time(nestprof, kind):
    nestprof("info", store(nestprof, REPEATS[kind]()), check=True, **capped(seconds=5))


# Depth


def xml(depth, names=DEEPEST):
    """One path, with the same self time at every level."""
    event = "<event><name>f{}</name><time><value>{}</value></time><events>\n"
    events = "".join(event.format(i % names, 100 * (depth - i) / depth) for i in range(depth))
    start = f"<petscroot>\n<timertree><totaltime>{depth}</totaltime>\n"
    return start + events + "</events></event>\n" * depth + "</timertree></petscroot>\n"


DEEP = {
    "folded": (lambda depth: "f;" * depth + " 1\n", "line 1"),
    "XML": (xml, "line 200003"),
    "perf script": (lambda depth: "p 1 1.0: 1 cycles:\n" + "\t1 f (/p)\n" * depth, "line 200002"),
    "memcheck": (
        lambda depth: (
            "==1== 1 bytes in 1 blocks are definitely lost in loss record 1 of 1\n"
            + "==1== by 0x1: f\n" * depth
            + "==1== ERROR SUMMARY: 1\n"
        ),
        "line 200002",
    ),
    "pprof": (lambda depth: pprof(b"\1" * depth), "byte 200046"),
    "gperftools": (lambda depth: gperftools([1] * depth), "byte 40"),
}


@pytest.mark.parametrize("kind", DEEP)
def test_depth_is_read_up_to_the_limit_and_refused_past_it(nestprof, kind):
    make, place = DEEP[kind]
    assert nestprof.json("top", store(nestprof, make(DEEPEST)), "-n", 1, **capped())["total"] > 0
    assert refusal(nestprof, make(DEEPEST + 1)) == f"{place}: a path is over 200,000 levels deep"


def test_depth_in_simpleprofiler_is_limited(nestprof):
    store(nestprof, '0 0x1 1 1 1 1 1 "f"\n', "p_names")
    done = nestprof(
        "top", store(nestprof, "0 1 " + "0 " * (DEEPEST + 1) + "\n", "p_paths"), **capped()
    )
    assert done.returncode == 2
    assert done.stderr.endswith("line 1: a path is over 200,000 levels deep\n")


@pytest.fixture(scope="module")
def deep(tmp_path_factory):
    """A folder of profiles as deep as $NESTPROF_DEPTH. Any recursion would fill half a MiB.

    `timers` has a cost at each level of one path, and `ranks` is two of that. `stack` has all its
    cost at the end of distinct functions. `cycle` is a call graph, and `wide` has no depth.
    """
    nestprof = Nestprof(tmp_path_factory.mktemp("deep"))
    size = nestprof.size = int(os.environ.get("NESTPROF_DEPTH", 40_000))
    calls = "".join(f"fn=f{i}\n1 1\ncfn=f{(i + 1) % size}\ncalls=1 1\n1 9\n" for i in range(size))
    sources = {
        "timers": xml(size, names=2),
        "stack": repeat("f{};", size) + " 5\n",
        "cycle": "events: Ir\n" + calls,
        "wide": repeat("main;f{} 1\n", size),
    }
    for name, source in sources.items():
        nestprof("convert", store(nestprof, source), "--to", "nprof", "-o", name, check=True)
    nestprof(
        "convert", "timers", "timers", "--as-ranks", "--to", "nprof", "-o", "ranks", check=True
    )
    return nestprof


COMMANDS = [
    "report timers",
    "report cycle",
    "report wide",
    "info stack",
    "top stack",
    "tree stack",
    "tree timers --threshold 0 --full-names",
    "tree timers --format markdown --match f1 --sort self",
    "tree stack --inverted",
    "timers timers",
    "callers cycle f1$",
    "lines cycle f1$",
    "ranks ranks",
    "diff timers ranks --tree",
    "diff timers timers -o out.html",
    "scale timers ranks",
    "html timers -o out.html",
    "graph stack -o out.dot",
    "flame timers -o out.svg",
    "convert timers --to petsc-xml",
    "convert timers --to petsc-csv",
    *(
        f"convert stack --to {name} -o out"
        for name in ("pprof", "callgrind", "folded", "speedscope", "simpleprofiler")
    ),
]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_a_deep_profile_on_a_small_stack(deep, command):
    with open("/dev/null", "w") as nowhere:
        deep(
            *command.split(),
            check=True,
            stdout=nowhere,
            **capped(1024, deep.size // 8000, stack=0.5),
        )


def test_deep_values_are_right(deep):
    top = {row["name"]: row for row in deep.json("top", "timers", **capped())["rows"]}
    assert top["f0"]["total"] == pytest.approx(deep.size)
    assert top["f1"]["total"] == pytest.approx(deep.size - 1)
    assert top["f1"]["self"] == pytest.approx(deep.size / 2)


def test_an_inverted_tree_that_would_be_quadratic_is_cut_with_a_warning(deep):
    tree = deep.json("tree", "timers", "--inverted", **capped())
    assert "too large to follow to its end" in tree["warnings"][-1]
    assert max(row["depth"] for row in tree["rows"]) >= 128
    outermost = [row["total"] for row in tree["rows"] if row["depth"] == 0]
    assert outermost == pytest.approx([deep.size / 2] * 2)


@pytest.mark.parametrize("name", ["folded", "speedscope", "pprof", "simpleprofiler"])
def test_an_export_that_would_be_quadratic_is_refused(nestprof, name):
    done = nestprof("convert", store(nestprof, xml(50_000)), "--to", name, "-o", "out", **capped())
    assert done.returncode == 2
    assert "over a billion frames" in done.stderr
    assert [path.name for path in nestprof.directory.iterdir()] == ["input"]


@pytest.mark.parametrize("option", ["--full-names", "--format=markdown"])
def test_indentation_gives_way_to_a_number(nestprof, option):
    profile = store(nestprof, repeat("f{};", 1000) + " 1\n")
    lines = nestprof("tree", profile, "--threshold", 0, option, check=True).stdout.splitlines()
    assert any("999 f999" in line for line in lines)
    assert max(map(len, lines)) < 1300


# Expressions and names


@pytest.mark.parametrize("opener", ["(", "not ", "!("])
def test_deep_where_is_refused(nestprof, opener):
    done = nestprof("top", store(nestprof, "a;b 1\n"), "--where", opener * 30_000, **capped())
    assert done.returncode == 2
    assert "nested more than 200 deep" in done.stderr


def test_where_may_be_deep_up_to_the_limit_and_very_long(nestprof):
    assert list(rows(nestprof, "a;b 1\n", "--where", "(" * 200 + "self > 0" + ")" * 200)) == ["b"]
    assert list(rows(nestprof, "a;b 1\n", "--where", "self<0 or " * 10_000 + "self>0")) == ["b"]


COSTLY = {
    "deep": "(" * 30_000 + "a" + ")" * 30_000,
    "nested counts": "((a{1000}){1000}){1000}",
    "stacked counts": "a{,30000}{30000,}",
    "doubling": "a" + "+" * 60,
    "stars": "a" + "*" * 100_000,
    "optional": "(a?){30000}",
    "alternatives": "|" * 100_000,
    "empty brackets": "()" * 50_000,
    "back-reference": r"(|)(\1\1)*",
    "anchors": r"(^|$|\b|\B)" * 40 + "a",
    "looped anchors": r"(^|$|\b|\B|\<|\>)*",
    "looped nothing": "((a*|b*){30})*",
    "slow to match": "(.{0,99}){0,99}x",
}


@pytest.mark.parametrize("kind", COSTLY)
def test_costly_regular_expressions_are_refused(nestprof, kind):
    done = nestprof("top", store(nestprof, "a;b 1\n"), "--under", COSTLY[kind], **capped())
    assert done.returncode == 2
    assert "' is refused: " in done.stderr


@pytest.mark.parametrize(
    "pattern",
    [
        "(" * 100 + "b" + ")" * 100,
        repeat("^f{}$|", 600) + "^b$",
        "c?" * 1000 + "b",
        r"[]({[:alpha:]\1]{99}|b",
        "(c*)*(c+)*b{1,100}|f(char****, int)",
        r"(\<|\>|a?){50}b",
    ],
    ids=["deep", "list", "optional", "set", "nested", "repeated anchors"],
)
def test_large_regular_expressions_work(nestprof, pattern):
    assert list(rows(nestprof, "a;b 1\n", "--match", pattern)) == ["b"]


def doubling_symbol(levels):
    """f(A, B<A, A>, B<B<A, A>, B<A, A>>, ...), where each argument is twice the one before."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    names = [f"S{(digits[i // 36] if i >= 36 else '') + digits[i % 36]}_" for i in range(1, levels)]
    return "_Z1f1A1BIS_S_E" + "".join(f"S0_I{name}{name}E" for name in names)


def test_a_symbol_that_would_fill_the_memory_stays_mangled(nestprof):
    small, huge = doubling_symbol(2), doubling_symbol(60)
    names = rows(nestprof, f"{small};{huge} 1\n", "--full-names")
    assert set(names) == {"f(A, B<A, A>, B<B<A, A>, B<A, A> >)", huge}


def test_a_parameter_pack_that_would_take_years_stays_mangled(nestprof):
    endless = "_Z1fDpFv" + doubling_symbol(60).removeprefix("_Z1f") + "E"
    # As many references, to parts that do not hold each other.
    references = "".join(f"S{digit}_" * 2 for digit in "0123456789ABCDEFGHIJ")
    harmless = (
        "_Z6sparse" + "".join(f"1{letter}" for letter in "abcdefghijklmnopqrstu") + references
    )
    assert set(rows(nestprof, f"{harmless};{endless} 1\n")) == {"sparse", endless}


NAMES = {
    "pointers": "_Z1f" + "P" * 1000 + "i",
    "more pointers": "_Z1f" + "P" * 100_000 + "i",
    "templates": "_Z1f" + "1AI" * 250 + "i" + "E" * 250,
    "angles": "a<" * 50_000,
    "brackets": "f" + "(" * 50_000 + ")" * 50_000,
    "scopes": "a::" * 40_000,
    "operators": "operator " * 10_000 + "(*" * 10_000,
    "lambdas": "{lambda()#1}::" * 8_000,
    "suffixes": "_Z1fv" + ".cold" * 20_000,
    "wide letters": "語::" * 20_000,
}


@pytest.mark.parametrize("kind", NAMES)
def test_strange_names_are_shortened_quickly(nestprof, kind):
    profile = store(nestprof, f"main;{NAMES[kind]} 1\n")
    for command in (["top"], ["top", "--by", "class"], ["report"], ["flame", "-o", "out.svg"]):
        done = nestprof(*command, profile, check=True, **capped(seconds=5))
        assert command[0] != "top" or max(map(len, done.stdout.splitlines()), default=0) < 200
