"""`top` on gperftools profiles and on pprof protobufs, beside each format's own viewer.

The gperftools profiles are recorded here. The protobufs hold a million samples: the real stacks of
those recordings, spliced as deeper programs would call them. The tools take turns, and each one's
best round counts.
"""

import gzip
import random
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from operator import attrgetter
from pathlib import Path

from bench import harness
from bench.harness import NESTPROF, ROOT, Figure, Word

PROGRAMS = ROOT / "tests" / "programs"
SAMPLES = 1_000_000
CALL_SITES = 12  # in each function
INSTANCES = 20  # of each real function, as a template has them
PERIOD_NS = 10_000_000

Stack = tuple[int, ...]  # ids of locations, outermost first


@dataclass
class Cost:
    seconds: float
    megabytes: float


def cost_of(command: Sequence[Word]) -> Cost:
    """Through time(1), since a child of this large process would start with its peak memory."""
    start = time.perf_counter()
    done = harness.run("/usr/bin/time", "-f", "%M", *command)
    return Cost(time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e6)


def best_costs(rounds: int, *commands: Sequence[Word]) -> list[Cost]:
    costs = [[cost_of(command) for command in commands] for _ in range(rounds)]
    return [min(each, key=attrgetter("seconds")) for each in zip(*costs, strict=True)]


def workloads(folder: Path) -> dict[str, list[Word]]:
    heat = folder / "petsc_heat"
    petsc = harness.run("pkg-config", "--cflags", "--libs", "petsc").stdout.split()
    harness.run("mpicc", "-O2", "-g", PROGRAMS / "petsc_heat.c", *petsc, "-lm", "-o", heat)
    melt: list[Word] = [shutil.which("lmp") or "lmp", "-in", PROGRAMS / "melt.lammps"]
    return {
        "LAMMPS": [*melt, "-log", "none", "-var", "steps", "1000"],
        "PETSc": [heat, "-n", "40", "-steps", "20", "-pc_type", "gamg"],
        "small": [shutil.which("bash") or "bash", "-c", "for i in {1..100000}; do :; done"],
    }


def gperftools_figures(name: str, program: Word, profile: Path) -> list[Figure]:
    ours, theirs = best_costs(
        3, [NESTPROF, "top", profile], ["google-pprof", "--text", program, profile]
    )
    return [
        Figure(f"gperftools, {name}: nestprof top", ours.seconds, "s"),
        Figure("  google-pprof / nestprof", theirs.seconds / ours.seconds, "x", at_least=10),
    ]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def integers(*values: int) -> bytes:
    """Fields 1, 2 and so on."""
    return b"".join(varint(8 * number) + varint(value) for number, value in enumerate(values, 1))


def nested(number: int, body: bytes) -> bytes:
    return varint(8 * number + 2) + varint(len(body)) + body


def real_stacks(profiles: list[Path]) -> tuple[list[str], list[Stack]]:
    """The names of functions, and stacks in which every function calls from its first site."""
    ids: dict[str, int] = {}
    stacks = []
    for profile in profiles:
        folded = profile.with_suffix(".folded")
        harness.run(NESTPROF, "convert", profile, "--to", "folded", "-o", folded)
        for line, instance in product(folded.read_text().splitlines(), range(INSTANCES)):
            names = [f"{name}<{instance}>" for name in line.rpartition(" ")[0].split(";")]
            stacks.append(tuple(ids.setdefault(name, len(ids)) * CALL_SITES for name in names))
    return list(ids), stacks


def distinct_stacks(real: list[Stack]) -> Iterator[Stack]:
    """Each leaves an earlier stack, mostly near its leaf, by another call site."""
    choose = random.Random(1)
    stacks, seen = list(real), set(real)
    while True:
        trunk, branch = choose.choice(stacks), choose.choice(real)
        fork = max(0, min(len(trunk), 60) - 1 - int(choose.expovariate(1 / 3)))
        site = trunk[fork] - trunk[fork] % CALL_SITES + choose.randrange(CALL_SITES)
        stack = (*trunk[:fork], site, *branch[-1 - int(choose.expovariate(1 / 3)) :])
        if stack not in seen:
            seen.add(stack)
            stacks.append(stack)
            yield stack


def write_protobuf(path: Path, names: list[str], stacks: list[Stack]) -> None:
    """The samples share out the stacks evenly, in no order."""
    strings = ["", "samples", "count", "cpu", "nanoseconds"]
    ids = [varint(location + 1) for location in range(len(names) * CALL_SITES)]
    values = nested(2, varint(1) + varint(PERIOD_NS))
    samples = [nested(2, nested(1, b"".join(ids[i] for i in s[::-1])) + values) for s in stacks]
    samples *= SAMPLES // len(samples)
    random.Random(1).shuffle(samples)
    parts = [nested(1, integers(1, 2)), nested(1, integers(3, 4)), *samples]
    for location in range(len(ids)):
        function, site = divmod(location, CALL_SITES)
        line = nested(4, integers(function + 1, site + 1))
        parts.append(nested(4, integers(location + 1, 0, 0x1000 + location) + line))
    parts += [nested(5, integers(i + 1, len(strings) + i)) for i in range(len(names))]
    parts += [nested(6, text.encode()) for text in strings + names]
    path.write_bytes(gzip.compress(b"".join(parts), compresslevel=4))


def protobuf_figures(name: str, profile: Path) -> list[Figure]:
    ours, theirs = best_costs(
        1, [NESTPROF, "top", profile], ["go", "tool", "pprof", "-top", "-symbolize=none", profile]
    )
    return [
        Figure(f"protobuf, {name}: nestprof top", ours.seconds, "s"),
        Figure("  go tool pprof / nestprof", theirs.seconds / ours.seconds, "x", at_least=5),
        Figure("  nestprof's memory", ours.megabytes, "MB"),
        Figure(
            "  go tool pprof's / nestprof's", theirs.megabytes / ours.megabytes, "x", at_least=3
        ),
    ]


def measure(folder: Path) -> list[Figure]:
    figures, profiles = [], []
    for name, command in workloads(folder).items():
        profiles.append(folder / f"{name}.prof")
        harness.run_with_gperftools(*command, profile=profiles[-1])
        figures += gperftools_figures(name, command[0], profiles[-1])
    names, real = real_stacks(profiles)
    stacks = list(islice(distinct_stacks(real), SAMPLES))
    for count in (SAMPLES // 20, SAMPLES):
        profile = folder / f"{count}.pb.gz"
        write_protobuf(profile, names, stacks[:count])
        figures += protobuf_figures(f"{count:,} stacks", profile)
    return figures
