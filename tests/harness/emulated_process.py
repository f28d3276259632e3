"""Runs AArch64 programs under qemu-user, which is quick, but cannot exec and has no perf or vDSO.

So this stands in for `run`: it sets the runtime's variables, and then packs.
"""

import os
import shutil
from pathlib import Path

import support

NATIVE_COMMAND = Path(str(support.BUILD).removesuffix("-aarch64"), "bin", "nestprof")
C_LIBRARY = Path("/usr/aarch64-linux-gnu/lib")
LARGEST_PAGE = 65536
# The architecture's own algorithm for signing pointers is far slower.
PROCESSOR = "max,pauth-impdef=on"
QEMU = ("qemu-aarch64", "-cpu", PROCESSOR)


def is_aarch64(path):
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        head = file.read(20)
    return head[:4] == b"\x7fELF" and head[18] == 183


def pad(path):
    """QEMU cannot map the end of a file with pages larger than the host's."""
    size = os.path.getsize(path)
    if size % LARGEST_PAGE:
        os.truncate(path, size + -size % LARGEST_PAGE)


def cross_compile(command, **options):
    """Takes a command of gcc or g++. Return addresses are signed, unless it says otherwise."""
    compiler = f"aarch64-linux-gnu-{Path(command[0]).name}"
    words = [compiler, "-mbranch-protection=standard", *command[1:]]
    done = support.execute_here(words, **options)
    if done.returncode == 0 and "-o" in command:
        pad(Path(options.get("cwd", "."), command[command.index("-o") + 1]))
    return done


class EmulatedProcess:
    def __init__(self, folder, page_size):
        self.page_size = page_size
        self._libraries = folder
        for name in ("ld-linux-aarch64", "libc", "libm", "libgcc_s", "libgomp", "libstdc++"):
            library = min(C_LIBRARY.glob(f"{name}.so.?"))
            pad(shutil.copy(library, folder))
        for library in support.RUNTIME.parent.glob("*.so"):
            pad(library)

    def __call__(self, command, **options):
        if Path(command[0]).name in ("gcc", "g++"):
            return cross_compile(command, **options)
        if command[:2] == [str(support.BINARY), "run"]:
            return self._record(command, **options)
        if command[0] == str(support.BINARY):
            return support.execute_here([NATIVE_COMMAND, *command[1:]], **options)
        if is_aarch64(command[0]):
            return self._execute(command, **options)
        return support.execute_here(command, **options)

    def _execute(self, command, preload="", **options):
        qemu = [*QEMU, "-p", self.page_size, "-E", f"LD_PRELOAD={preload}"]
        # Started by its name, the program would find QEMU in /proc/thread-self/exe.
        loader = [self._libraries / "ld-linux-aarch64.so.1", "--library-path", self._libraries]
        return support.execute_here([*qemu, *loader, *command], **options)

    def _record(self, command, env=None, **options):
        start = command.index("--") + 1
        flags = iter(command[2 : start - 1])
        settings = {}
        for flag in flags:
            if flag != "-q":
                name = "OUTPUT" if flag == "-o" else flag[2:].replace("-", "_").upper()
                has_value = name in ("OUTPUT", "RATE", "CLOCK")
                settings[f"NESTPROF_{name}"] = next(flags) if has_value else 1
        shims = sorted(support.RUNTIME.parent.glob("libnestprof-*.so"))
        preload = ":".join(map(str, [support.RUNTIME, *shims]))
        done = self._execute(command[start:], preload, env=settings | (env or {}), **options)
        directory = f"{settings['NESTPROF_OUTPUT']}.d"
        support.execute_here([NATIVE_COMMAND, "pack", directory], cwd=options.get("cwd"))
        return done

    def close(self):
        pass
