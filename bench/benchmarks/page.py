"""The page of `nestprof html`: its size, and its speed in Chromium on 200,000 nodes."""

import json
import random
from pathlib import Path
from statistics import median

from bench import harness
from bench.benchmarks.report import workload
from bench.harness import NESTPROF, ROOT, Figure

NODES = 200_000
FUNCTIONS = 5_000


def write_stacks(path: Path) -> None:
    """Folded stacks of a random tree, in which every node has a weight of its own."""
    chance = random.Random(1)
    stacks = ["main"]
    known = set(stacks)
    while len(stacks) < NODES:
        function = chance.randrange(FUNCTIONS)
        stack = f"{chance.choice(stacks)};Class{function // 10}::method{function % 10}"
        if stack not in known:
            known.add(stack)
            stacks.append(stack)
    path.write_text("".join(f"{stack} {chance.randint(1, 9)}\n" for stack in stacks))


def real_page_size(folder: Path) -> Figure:
    name, command = workload()
    profile, page = folder / "real.nprof", folder / "real.html"
    harness.run(NESTPROF, "run", "-q", "-o", profile, *command)
    harness.run(NESTPROF, "html", profile, "-o", page)
    return Figure(f"{name}: page", page.stat().st_size / 1e6, "MB", under=1)


def large_page(folder: Path, title: str, *options: str) -> list[Figure]:
    stacks, page = folder / "large.folded", folder / "large.html"
    write_stacks(stacks)
    writing = harness.wall_seconds(NESTPROF, "html", stacks, "-o", page, *options)
    times = json.loads(harness.run("node", ROOT / "bench" / "programs" / "page.js", page).stdout)
    return [
        Figure(f"{title}: page", page.stat().st_size / 1e6, "MB"),
        Figure(f"{title}: writing", writing, "s"),
        Figure(f"{title}: time to usable", median(times["loads"]) / 1000, "s", under=2),
        Figure(f"{title}: time per zoom", median(times["zooms"]), "ms", under=100),
    ]


def measure(folder: Path) -> list[Figure]:
    harness.run(ROOT / "scripts" / "node.sh", "browser")
    return [
        real_page_size(folder),
        *large_page(folder, f"{NODES:,} nodes"),
        *large_page(folder, "with --threshold 0", "--threshold", "0"),
    ]
