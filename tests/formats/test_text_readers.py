"""The shortcuts that the text readers take change no sum, on seeded random files."""

import random
from collections import Counter

NAMES = ["a", "ab", "a b", "b", "solve<" + "x" * 40 + ">", "solve<" + "x" * 40 + ">2"]


def similar_stacks(count, names=NAMES):
    """Each is an earlier one again, or starts like the one before."""
    chance, stacks = random.Random(1), [["main"]]
    while len(stacks) < count:
        start = stacks[-1][: chance.randint(1, 12)]
        new = start + chance.choices(names, k=chance.randint(0, 6))
        stacks.append(chance.choice(stacks) if chance.random() < 0.2 else new)
    return stacks


def read_back(nestprof, path, *options):
    out = path.with_suffix(".out")
    nestprof("convert", path, "--to", "folded", "-o", out, *options, check=True)
    lines = (line.rsplit(" ", 1) for line in out.read_text().splitlines())
    return {stack: float(weight) for stack, weight in lines}


def test_folded_stacks_of_two_ranks(nestprof, tmp_path):
    expected, lines = [Counter(), Counter()], []
    for i, stack in enumerate(similar_stacks(20000)):  # more than are kept whole
        rank, joint = i // 3 % 2, ";" if i % 7 else ";;"
        expected[rank][";".join(stack)] += i + 1
        lines.append(f"[1,{rank}]<stdout>:{joint.join(stack)} {i + 1}\n")
    path = tmp_path / "stacks"
    path.write_text("".join(lines))
    for rank in (0, 1):
        assert read_back(nestprof, path, "--rank", rank) == expected[rank]


def test_perf_samples_of_two_events(nestprof, tmp_path):
    expected, lines = {"cycles": Counter(), "cycle": Counter()}, []
    for i, stack in enumerate(similar_stacks(2000)):
        event = "cycles" if i % 5 < 3 else "cycle"
        expected[event][";".join(stack)] += i + 1
        lines.append(f"prog {7 + i % 3} 1.{i:06}: {i + 1} {event}:\n")
        lines += [f"\t  10 {name}+0x4 (/bin/prog)\n" for name in reversed(stack)] + ["\n"]
    path = tmp_path / "script"
    path.write_text("".join(lines))
    for event, stacks in expected.items():
        assert read_back(nestprof, path, "--metric", event) == stacks


def test_callgrind_functions_that_come_again_in_other_threads(nestprof, tmp_path):
    chance, selves, calls, lines = random.Random(1), Counter(), Counter(), ["# callgrind format"]
    for part in range(6):
        lines += [f"thread: {1 + part % 2}", "events: Ir"]
        for cost in range(1, 100):
            caller, callee = sorted(chance.sample(range(8), 2))
            lines += [f"fl={chance.choice(['???', 'a.c'])}", f"fn=f{caller}"]
            lines += [f"cfn=f{callee}", "calls=1 0", f"{chance.randrange(3)} 0"]
            lines += [f"{chance.randrange(3)} {cost}"]
            selves[f"f{caller}"] += cost
            calls[f"f{callee}"] += 1
    path = tmp_path / "callgrind.out"
    path.write_text("\n".join(lines) + "\n")
    nestprof("convert", path, "--to", "nprof", "-o", "saved.nprof", check=True)
    for rows in (nestprof.rows(path), nestprof.rows("saved.nprof")):
        assert {name: row["self"] for name, row in rows.items() if row["self"]} == selves
        assert {name: row["calls"] for name, row in rows.items() if row.get("calls")} == calls
