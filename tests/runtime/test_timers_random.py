"""Random sequences of calls, slips included, against a plain model of the timers."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pytest

from timers import LINK, Table

TIMERS = ["a", "b", "c", "d", "e"]
STAGES = ["S", "T"]
COUNTERS = ["cells", "steps"]


@dataclass
class Node:
    calls: int = 0
    least: float = 0  # the seconds lie between these two, however busy the machine
    most: float = 0
    amounts: Counter = field(default_factory=Counter)


@dataclass(eq=False)
class Call:
    path: tuple
    began: tuple


class Model:
    def __init__(self):
        self.nodes = defaultdict(Node)
        self.open = []
        self.pushed = []  # stages whose pop has not come, open or not
        self.blamed = set()

    def begin(self, name, now):
        call = Call((*(self.open[-1].path if self.open else ()), name), now)
        self.nodes[call.path].calls += 1
        self.open.append(call)
        return call

    def close_innermost(self, now):
        call = self.open.pop()
        self.nodes[call.path].least += now[0] - call.began[1]
        self.nodes[call.path].most += now[1] - call.began[0]

    def close(self, call, now):
        while self.open[-1] is not call:
            self.blamed.add(self.open[-1].path[-1])
            self.close_innermost(now)
        self.close_innermost(now)

    def end(self, name, now):
        if calls := [call for call in self.open if call.path[-1] == name]:
            self.close(calls[-1], now)
        else:
            self.blamed.add(name)

    def apply(self, operation, name, amount, now=(0, 0)):
        if name == "-":
            return
        if operation in ("begin", "enter"):
            self.begin(name, now)
        elif operation in ("end", "leave"):
            self.end(name, now)
        elif operation == "push":
            self.pushed.append(self.begin(name, now))
        elif operation == "pop":
            if self.pushed and (stage := self.pushed.pop()) in self.open:
                self.close(stage, now)
        elif operation in ("flops", "count"):
            if math.isfinite(amount):
                for call in self.open:
                    self.nodes[call.path].amounts[name] += amount
            else:
                self.blamed.add(name)

    def exit(self, last):
        while self.open:
            self.blamed.add(self.open[-1].path[-1])
            self.close_innermost((last, math.inf))


def proper_step(chance, model):
    draw = chance.random()
    if draw < 0.1:
        return "flops", "flops", chance.randrange(1, 1000)
    if draw < 0.2:
        return "count", chance.choice(COUNTERS), chance.randrange(1, 1000)
    if draw < 0.3:
        return "spin", "-", chance.random() * 1e-4
    if chance.random() < len(model.open) / 7:
        name = model.open[-1].path[-1]
        return "pop" if name in STAGES else chance.choice(["end", "leave"]), name, 0
    if draw < 0.45:
        return "push", chance.choice(STAGES), 0
    return chance.choice(["begin", "enter"]), chance.choice(TIMERS), 0


def slip(chance):
    return chance.choice(
        [
            ("end", chance.choice(TIMERS), 0),
            ("leave", chance.choice(TIMERS), 0),
            ("pop", "any", 0),
            (chance.choice(["begin", "end", "count"]), "-", 1),
            (chance.choice(["enter", "leave"]), "-", chance.choice([0, -1, 10**6, -(2**31)])),
            ("count", chance.choice(COUNTERS), chance.choice([math.nan, math.inf, -math.inf])),
        ]
    )


def random_script(seed):
    chance, model, script = random.Random(seed), Model(), []
    slip_rate = [0, 0.01, 0.1, 0.3][seed % 4]
    for _ in range(600):
        script.append(slip(chance) if chance.random() < slip_rate else proper_step(chance, model))
        model.apply(*script[-1])
    return script


def check_script(nestprof, build_program, script):
    text = "".join(f"{operation} {name} {amount}\n" for operation, name, amount in script)
    recording = nestprof.record(build_program("timer_script.c", LINK), input=text)
    clocks = [tuple(map(float, line.split())) for line in recording.stdout.splitlines()]
    model = Model()
    for step, now in zip(script, clocks, strict=True):
        model.apply(*step, now)
    model.exit(clocks[-1][1])

    table = Table(nestprof, recording)
    assert table.calls == {"/".join(path): node.calls for path, node in model.nodes.items()}
    assert table.blamed == sorted(model.blamed)
    for path, node in model.nodes.items():
        row = table[path]
        slack = 1e-7 * node.calls  # the counter may be read a little out of order
        assert 0.995 * node.least - slack <= row["total"] <= 1.005 * node.most + slack, path
        assert row["total"] / node.calls - slack <= row["longest"] <= row["total"] + slack, path
        assert row["kind"] == ("stage" if path[-1] in STAGES else "timer")
        amounts = {**row["counters"], "flops": row["flops"]}
        assert {name: value for name, value in amounts.items() if value} == node.amounts, path
        inside = sum(table[other]["total"] for other in model.nodes if other[:-1] == path)
        assert row["self"] == pytest.approx(row["total"] - inside, abs=1e-8), path


@pytest.mark.parametrize("seed", range(40))
def test_random_calls(nestprof, build_program, seed):
    check_script(nestprof, build_program, random_script(seed))


@pytest.mark.parametrize(
    "calls",
    [
        "end a, begin b, end b",
        "begin a, begin b, end a, end b, begin c, end c",
        "begin a, begin b",
        "pop any, push S, pop S",
        "push S, begin a, pop S, end a",
        "push S, begin a, push T, end a, pop T, begin b, end b, pop S",
        "begin a, push T, end a, push S, begin a, push T, end a, pop T, pop S, begin b, end b",
    ],
)
def test_slips(nestprof, build_program, calls):
    check_script(nestprof, build_program, [(*call.split(), 0) for call in calls.split(",")])
