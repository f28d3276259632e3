"""Waves in a random medium, written as NumPy scripts are: slices, temporaries and an FFT.

usage: numpy_waves.py STEPS
"""

import importlib
import sys
from typing import Any

numpy: Any = importlib.import_module("numpy")  # which the type checker need not have

SIDE = 256  # so an array has 512 KiB
STEPS_PER_SPECTRUM = 10


def laplacian(field: Any) -> Any:
    padded = numpy.pad(field, 1, mode="wrap")
    return padded[2:, 1:-1] + padded[:-2, 1:-1] + padded[1:-1, 2:] + padded[1:-1, :-2] - 4 * field


def advance(field: Any, velocity: Any, stiffness: Any) -> tuple[Any, Any]:
    velocity = velocity + 0.1 * (stiffness * laplacian(field) - numpy.sin(field))
    return field + 0.1 * velocity, velocity


def main(steps: int) -> None:
    # Freeing this stops glibc from trimming the heap, whose cost varies by a tenth with its layout.
    numpy.empty(1 << 21)
    random = numpy.random.default_rng(1)
    field, stiffness = random.normal(size=(SIDE, SIDE)), random.uniform(1, 2, size=(SIDE, SIDE))
    velocity = numpy.zeros_like(field)
    spectra = []
    for step in range(steps):
        field, velocity = advance(field, velocity, stiffness)
        if step % STEPS_PER_SPECTRUM == 0:
            spectra.append((numpy.abs(numpy.fft.rfft2(field)) ** 2).mean(axis=0))
    print(numpy.median(spectra))


main(int(sys.argv[1]))
