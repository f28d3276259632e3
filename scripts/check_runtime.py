"""check_runtime.py LIBRARY VERSION_SCRIPT

Checks a library that is loaded into users' programs: it needs the C library alone (a shim may
need the runtime too), and exports exactly what its version script lists.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

# Before glibc 2.34, threads, timers and dlsym were in libraries of their own.
C_LIBRARY = re.compile(r"(libc|libpthread|librt|libdl|ld-linux[\w-]*)\.so\.\d+")
RUNTIME = re.compile(r"libnestprof\.so\.\d+")


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def dependencies(library: str) -> list[str]:
    return re.findall(r"NEEDED\s+(\S+)", output_of("objdump", "--private-headers", library))


def exported(library: str) -> set[str]:
    table = output_of("nm", "--dynamic", "--defined-only", "--format=posix", library)
    symbols = (line.split() for line in table.splitlines())
    # Absolute symbols name versions, not code or data.
    return {name.partition("@")[0] for name, kind, *_ in symbols if kind != "A"}


def listed(version_script: str) -> set[str]:
    text = re.sub(r"/\*.*?\*/|#[^\n]*", "", Path(version_script).read_text(), flags=re.DOTALL)
    sections = re.findall(r"global:(.*?)(?:local:|})", text, flags=re.DOTALL)
    return set(" ".join(sections).replace(";", " ").split())


def violations(library: str, version_script: str) -> Iterator[str]:
    for name in dependencies(library):
        if not C_LIBRARY.fullmatch(name) and not RUNTIME.fullmatch(name):
            yield f"{library} needs {name}, which is not the C library"
    symbols, patterns = exported(library), listed(version_script)
    for symbol in sorted(symbols):
        if not any(fnmatchcase(symbol, pattern) for pattern in patterns):
            yield f"{library} exports {symbol}, which {version_script} does not list"
    for pattern in sorted(patterns):
        if not any(fnmatchcase(symbol, pattern) for symbol in symbols):
            yield f"{version_script} lists {pattern}, which {library} does not export"


if __name__ == "__main__":
    sys.exit(__doc__ if len(sys.argv) != 3 else "\n".join(violations(*sys.argv[1:])) or None)
