"""Benchmarks: ratios measured in one run, printed beside their targets."""
