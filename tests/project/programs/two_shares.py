"""Works in two functions, inside a timer. Prints the CPU seconds that each took."""

import json
import time

import nestprof


def light():
    for number in range(1_000_000):
        number * number % 7


def heavy():
    for number in range(4_000_000):
        number * number % 7


seconds = {}
for function in (light, heavy):
    with nestprof.timer("share"):
        start = time.thread_time()
        function()
        seconds[function.__name__] = time.thread_time() - start
print(json.dumps(seconds))
