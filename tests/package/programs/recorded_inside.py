"""Uses record() in the way that its argument names, and prints what it measured as JSON."""

import ctypes
import faulthandler
import json
import os
import signal
import subprocess
import sys
import threading
import time
import zlib
from pathlib import Path

import nestprof

libc = ctypes.CDLL(None, use_errno=True)
NOISE = os.urandom(250_000)


def burn(seconds):
    start = time.thread_time()
    while time.thread_time() < start + seconds:
        zlib.compress(NOISE)
    return time.thread_time() - start


def threads():
    used, go = {}, threading.Event()

    def elder():
        burn(0.2)
        ready.set()
        go.wait()
        used["elder"] = burn(0.3)

    def newcomer():
        used["newcomer"] = burn(0.3)

    def sleeper():
        used["poll"] = libc.poll(ctypes.byref((ctypes.c_int * 2)(reading, 1)), 1, -1)

    def caller():
        used["caller"] = burn(0.3)

    def nap():
        time.sleep(0.4)

    ready, (reading, writing) = threading.Event(), os.pipe()
    old = [threading.Thread(target=elder), threading.Thread(target=sleeper)]
    for thread in old:
        thread.start()
    ready.wait()
    outer = time.monotonic(), time.process_time()
    with nestprof.record("cell.nprof"):
        inner = time.monotonic(), time.process_time()
        go.set()
        new = threading.Thread(target=newcomer)
        new.start()
        caller()
        new.join()
        old[0].join()
        nap()
        used["least"] = time.monotonic() - inner[0], time.process_time() - inner[1]
    used["most"] = time.monotonic() - outer[0], time.process_time() - outer[1]
    os.write(writing, b".")
    old[1].join()
    return used


def signal_state():
    stack = (ctypes.c_size_t * 3)()
    libc.sigaltstack(None, stack)
    action = (ctypes.c_size_t * 19)()
    libc.sigaction(signal.SIGURG, None, action)
    lines = Path("/proc/thread-self/status").read_text().splitlines()
    masks = [line for line in lines if line.startswith(("SigBlk", "SigIgn", "SigCgt", "SigPnd"))]
    timers = Path("/proc/self/timers")
    return [
        [stack[0], stack[2], action[0], masks],
        timers.read_text() if timers.exists() else "",
        sorted(os.listdir("/proc/self/fd")),
    ]


def signals():
    heard = []
    faulthandler.enable()
    signal.signal(signal.SIGURG, lambda *_: heard.append(1))
    threading.Thread().start()  # glibc sets handlers of its own at the first thread
    before = signal_state()
    with nestprof.record("cell.nprof"), nestprof.timer("work"):
        burn(0.05)
        signal.raise_signal(signal.SIGURG)
        burn(0.05)
    after, count = signal_state(), len(heard)
    with nestprof.record("other.nprof"):
        signal.signal(signal.SIGURG, signal.SIG_IGN)
        burn(0.02)
    kept = signal_state()[0][2] == signal.SIG_IGN
    return {"before": before, "after": after, "heard": count, "kept": kept}


def blocked():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGURG])
    with nestprof.record("cell.nprof"):
        thread = threading.Thread(target=burn, args=[0.05])
        thread.start()
        burn(0.05)
        thread.join()
        return [list(signal.sigpending()), list(signal.pthread_sigmask(signal.SIG_BLOCK, []))]


def again():
    """A thread begins and ends timers all the while, in C and without the GIL."""
    stop = threading.Event()
    with nestprof.record("first.nprof"):
        runtime = ctypes.CDLL("libnestprof.so.1")

    def restless():
        while not stop.is_set():
            runtime.nestprof_begin(b"restless")
            zlib.compress(NOISE[:1000])
            runtime.nestprof_end(b"restless")

    thread = threading.Thread(target=restless)
    thread.start()
    before = len(Path("/proc/self/maps").read_text().splitlines())
    for cell in range(int(sys.argv[2])):
        recording = nestprof.record(f"cell{cell}.nprof", rate=1000 if cell % 2 else None)
        with recording, nestprof.timer(f"cell {cell}"):
            brief = threading.Thread(target=burn, args=[0.01])
            brief.start()
            exec(f"def of_cell_{cell}(): burn(0.04)\nof_cell_{cell}()")
            brief.join()
    mappings = Path("/proc/self/maps").read_text().splitlines()
    stop.set()
    thread.join()
    return [len(mappings) - before, len({line.split()[5] for line in mappings if ".arena" in line})]


def children():
    with nestprof.record("cell.nprof"):
        child = os.fork()
        burn(0.05)
        if child:
            _, status = os.wait()
            subprocess.run(["true"], check=True)
            try:
                stray = os.wait()
            except ChildProcessError:
                stray = None
    if not child:
        with nestprof.record("child.nprof"), nestprof.timer("in child"):
            burn(0.1)
        os._exit(0)
    return {"status": status, "stray": stray}


print(json.dumps(globals()[sys.argv[1]]()))
