"""Waits on lines whose native stacks are alike. Prints the seconds that it spent on each."""

import json
import sys
import threading
import time

spent = {}


def note(since, _):
    """Counts the time for the line that calls it."""
    line = sys._getframe(1).f_lineno
    spent[line] = spent.get(line, 0) + time.monotonic() - since


def alternate():
    for _ in range(6):
        note(time.monotonic(), time.sleep(0.09))
        note(time.monotonic(), time.sleep(0.06))


def as_key(seconds):
    note(time.monotonic(), time.sleep(seconds))
    return seconds


def only_sleeps():
    sorted([0.4, 0.5], key=as_key)


thread = threading.Thread(target=only_sleeps)
thread.start()
alternate()
thread.join()
print(json.dumps(spent))
