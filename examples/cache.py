"""Keeps every event that it reads, and ends with a large scratch buffer."""

import sys
import time

MIB = 1 << 20
cache: list[bytes] = []


def read_event() -> None:
    time.sleep(0.02)
    cache.append(b"e" * 2 * MIB)


def calibrate() -> int:
    return len(b"c" * 4 * MIB)


def summarise() -> int:
    return len(b"s" * 100 * MIB)


for _ in range(int(sys.argv[1]) if sys.argv[1:] else 40):
    read_event()
    calibrate()
summarise()
