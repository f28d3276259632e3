"""Makes events, histograms them in Python and compresses them in zlib."""

import random
import struct
import zlib


class Histogram:
    def __init__(self, bins: int) -> None:
        self.counts = [0] * bins

    def fill(self, energies: list[float]) -> None:
        for energy in energies:
            self.counts[int(energy * energy * len(self.counts))] += 1


def archive(energies: list[float]) -> int:
    return len(zlib.compress(struct.pack(f"{len(energies)}d", *energies)))


def main() -> None:
    energies = [random.random() for _ in range(100_000)]
    histogram, size = Histogram(100), 0
    for _ in range(40):
        histogram.fill(energies)
        size += archive(energies)
    print(max(histogram.counts), size)


main()
