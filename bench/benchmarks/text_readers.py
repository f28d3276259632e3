"""`top` on large text profiles, beside callgrind_annotate and `wc -l`.

All inputs are recorded here, from two unlike programs. Clang has deep stacks of which few repeat,
and its text is used as perf wrote it. LAMMPS has few, shallow stacks: its text is grown by drawing
from the recorded samples, with fresh time stamps. Folded stacks come merged, as stackcollapse-perf
writes them, and with a line for each sample.
"""

import random
import re
from collections import Counter
from pathlib import Path

from bench import harness
from bench.harness import NESTPROF, ROOT, Figure, Word

ROUNDS = 7
GROWN_BYTES = 150_000_000
TEMPLATES = ROOT / "bench" / "programs" / "templates.cc"


def lammps(steps: int) -> list[Word]:
    melt = ROOT / "tests" / "programs" / "melt.lammps"
    return ["lmp", "-in", melt, "-log", "none", "-var", "steps", str(steps)]


def record_callgrind(path: Path, command: list[Word], *options: str) -> Path:
    harness.run("valgrind", "--tool=callgrind", f"--callgrind-out-file={path}", *options, *command)
    return path


def record_samples(folder: Path, command: list[Word], rate: int, stack_bytes: int) -> list[str]:
    """The text of `perf script`, one sample an item."""
    data = folder / "perf.data"
    options = ["-e", "cpu-clock", "-F", str(rate), "--call-graph", f"dwarf,{stack_bytes}"]
    harness.run("perf", "record", "--no-buildid-cache", *options, "-o", data, *command)
    text = harness.run("perf", "script", "--no-inline", "-i", data).stdout
    data.unlink()
    return [f"{sample}\n\n" for sample in text.split("\n\n") if sample.strip()]


def grow(items: list[str]) -> list[str]:
    count = GROWN_BYTES * len(items) // sum(map(len, items))
    return random.Random(1).choices(items, k=count)


def restamp(samples: list[str]) -> list[str]:
    stamp = re.compile(r"\d+\.\d{6}:")
    return [
        stamp.sub(f"{1000 + i * 0.000251:.6f}:", sample, count=1)
        for i, sample in enumerate(samples)
    ]


def without_stack(sample: str) -> str:
    """As perf writes a sample that it recorded without -g."""
    header, *frames = sample.strip().split("\n")
    command, rest = header.split(" ", 1)
    return f"{command:>16} {rest} {''.join(frames[:1]).lstrip()}\n"


def fold(sample: str) -> str:
    header, *frames = sample.strip().split("\n")
    names = [re.sub(r"^\s*\w+ |(\+0x\w+)? \([^(]*\)$", "", frame) for frame in reversed(frames)]
    return ";".join([header.split()[0], *names])


def write(path: Path, items: list[str]) -> Path:
    with path.open("w") as file:
        file.writelines(items)
    return path


def make_callgrind_inputs(folder: Path) -> dict[str, Path]:
    instructions = ["--dump-instr=yes", "--collect-jumps=yes", "--cache-sim=yes"]
    variants: dict[str, list[str]] = {
        "lines": [],
        "instructions": instructions,
        "callers": ["--separate-callers=6"],
    }
    return {
        f"callgrind, LAMMPS, {name}": record_callgrind(
            folder / f"{name}.callgrind", lammps(5), *options
        )
        for name, options in variants.items()
    }


def make_stack_inputs(folder: Path) -> dict[str, Path]:
    compiler: list[Word] = ["clang++", "-O2", "-c", TEMPLATES, "-o", folder / "templates.o"]
    deep = record_samples(folder, compiler, 5000, 32768)
    shallow = record_samples(folder, lammps(1000), 4000, 8192)
    deep_stacks = [fold(sample) for sample in deep]
    texts = {
        "perf script, Clang": deep,
        "perf script, LAMMPS": restamp(grow(shallow)),
        "perf script, LAMMPS, no stacks": restamp(grow([without_stack(s) for s in shallow])),
        "folded, Clang, merged": [f"{s} {n}\n" for s, n in sorted(Counter(deep_stacks).items())],
        "folded, Clang, by sample": [f"{stack} 1\n" for stack in deep_stacks],
        "folded, LAMMPS, by sample": grow([f"{fold(sample)} 1\n" for sample in shallow]),
    }
    return {name: write(folder / re.sub(r"\W+", "-", name), items) for name, items in texts.items()}


def least_seconds(path: Path, peer: list[Word], rounds: int) -> tuple[float, float]:
    """Of nestprof and of its peer, in turns."""
    pairs = [
        (harness.wall_seconds(NESTPROF, "top", path), harness.wall_seconds(*peer, path))
        for _ in range(rounds)
    ]
    return min(ours for ours, _ in pairs), min(theirs for _, theirs in pairs)


def time_figure(name: str, path: Path, seconds: float) -> Figure:
    return Figure(f"{name}, {path.stat().st_size / 1e6:.0f} MB", 1000 * seconds, "ms")


def measure(folder: Path) -> list[Figure]:
    figures = []
    for name, path in make_callgrind_inputs(folder).items():
        ours, theirs = least_seconds(path, ["callgrind_annotate", "--auto=no"], ROUNDS // 2)
        figures.append(time_figure(name, path, ours))
        figures.append(Figure("  callgrind_annotate / nestprof", theirs / ours, "x", at_least=20))
    for name, path in make_stack_inputs(folder).items():
        ours, theirs = least_seconds(path, ["wc", "-l"], ROUNDS)
        figures.append(time_figure(name, path, ours))
        figures.append(Figure("  nestprof / wc -l", ours / theirs, "x", under=10))
    return figures
