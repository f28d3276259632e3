"""What a build offers to scripts and programs, as the lines of the lists in tests/interface/."""

import re
import sys

from made_events import made_events
from made_heaps import Held, Image, made_heap
from made_walls import Thread, made_wall
from python_package import printed_by
from support import BUILD, ROOT, execute

FIXTURES = ROOT / "tests" / "fixtures" / "v1"
LOCKED = "main > main [omp:1] > libc.so.6:pthread_mutex_lock"
PYTHON_NAMES = """
import inspect
lines = []
for name in nestprof.__all__:
    value = getattr(nestprof, name)
    members = vars(value) if inspect.isclass(value) else {}
    named = {f"{name}.{key}": member for key, member in members.items() if key[0] != "_"}
    for path, each in {name: value, **named}.items():
        lines.append(path)
        if inspect.isfunction(each):
            parameters = inspect.signature(each).parameters.values()
            lines += [f"{path} {str(parameter).split(':')[0]}" for parameter in parameters]
print(json.dumps([line for line in lines if not line.endswith(" self")]))
"""


def symbols(nestprof):
    """Ours by name. Those that the shims stand in front of belong to MPI and PETSc."""
    table = execute(["nm", "--dynamic", "--defined-only", BUILD / "lib/libnestprof.so"]).stdout
    return set(re.findall(r" (nestprof_(?!private_)\w+)$", table, re.MULTILINE))


def commands(nestprof):
    return re.findall(r"^  ([a-z]+) +[A-Z]", nestprof("help", check=True).stdout, re.MULTILINE)


def options(nestprof, command):
    """(short flag or "", long flag, the name of its value or "") of each option."""
    text = nestprof("help", command, check=True, env={"COLUMNS": 1000}).stdout
    return re.findall(r"^  (?:(-\w), )?(--[a-z-]+)(?: ([A-Z=]+|\w+\|[\w|]+) )?", text, re.MULTILINE)


def flags(nestprof):
    lines = set()
    for command in commands(nestprof):
        lines.add(command)
        for short, long, value in options(nestprof, command):
            lines |= {f"{command} {flag}{' VALUE' * bool(value)}" for flag in (short, long) if flag}
    return lines


def settings(nestprof):
    sources = "".join(path.read_text() for path in ROOT.glob("src/**/*.[ch]"))
    return set(re.findall(r'"(NESTPROF_[A-Z_]*[A-Z])"', sources))


def fields_of(value, path):
    if isinstance(value, dict):
        for key, member in value.items():
            name = f"{path}.{key}"
            yield name
            if key not in ("labels", "facts"):  # their keys are data
                yield from fields_of(member, name)
    elif isinstance(value, list):
        for item in value:
            yield from fields_of(item, f"{path}[]")


def killed_job(directory):
    execute([BUILD / "bench" / "generate_run", "--killed", directory, 2, 10])
    return directory


def paired_events(path):
    """A profile with both events of every ratio."""
    events = ["cycles", "instructions", "cache-references", "cache-misses"]
    events += ["branches", "branch-misses"]
    for cache in ("L1-dcache", "LLC", "dTLB"):
        events += [f"{cache}-loads", f"{cache}-load-misses"]
    return made_events(path, events, {3: (1000, 100) * len(events)})


def json_fields(nestprof):
    """From stored profiles, so that the same parts of each document appear every time."""
    flame, serial = FIXTURES / "flame.nprof", FIXTURES / "serial.nprof"
    events = paired_events(nestprof.directory / "events.nprof")
    views = [
        *([view, flame] for view in ("report", "top", "tree", "timers", "ranks", "info")),
        ["report", serial],
        ["waits", made_wall(nestprof.directory / "naps", Thread({"main > [sleep]": 1}))],
        ["io", made_wall(nestprof.directory / "files", Thread({"main > [file] > /log=8": 1}))],
        ["threads", made_wall(nestprof.directory / "locks", *[Thread({LOCKED: 1})] * 2)],
        ["memory", made_heap(nestprof.directory / "heap", Image(Held("main", live=1)))],
        ["messages", FIXTURES.with_name("v2") / "messages.nprof"],
        ["timeline", FIXTURES.with_name("v2") / "timeline.nprof"],
        ["stacks", killed_job(nestprof.directory / "killed.d")],
        ["info", serial],
        ["timers", flame, "--functions"],
        ["callers", flame, "^react$"],
        ["lines", flame, "^react$"],
        ["top", events],
        ["lines", events, "^solve$"],
        ["diff", serial, flame],
        ["diff", serial, flame, "--tree"],
        ["scale", serial, flame],
    ]
    return {field for view in views for field in fields_of(nestprof.json(*view), view[0])}


def python(nestprof):
    """The package's names and those of its classes, each function with its parameters."""
    return set(printed_by(sys.executable, PYTHON_NAMES))


LISTS = {
    "symbols": symbols,
    "flags": flags,
    "settings": settings,
    "json": json_fields,
    "python": python,
}
