"""Reciprocals of an array of 256 KiB, each result a new one. Prints its CPU seconds and its bytes.

The speed of cheaper arithmetic changes by a fifth with the arrays' alignment, which is luck.
"""

import importlib
import time
from typing import Any

STEPS = 40_000
LENGTH = 1 << 15


def main() -> None:
    numpy: Any = importlib.import_module("numpy")  # which the type checker need not have
    numpy.empty(1 << 21)  # freeing it stops glibc from returning each temporary to the kernel
    field = numpy.ones(LENGTH)
    start = time.thread_time()
    for _ in range(STEPS):
        field = numpy.reciprocal(field)
    print("measured", time.thread_time() - start, STEPS * field.nbytes)


main()
