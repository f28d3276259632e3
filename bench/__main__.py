"""python3 -m bench [NAME...]: runs every benchmark, or those named. Status 1 on a missed target."""

import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from bench import benchmarks
from bench.harness import BenchmarkError, Figure


def run_benchmark(name: str) -> bool:
    """Prints a benchmark's figures, and returns whether all met their targets."""
    module = importlib.import_module(f"{benchmarks.__name__}.{name}")
    print(f"\n{name}: {(module.__doc__ or '').splitlines()[0]}", flush=True)
    try:
        with tempfile.TemporaryDirectory() as folder:
            figures: list[Figure] = module.measure(Path(folder))
    except BenchmarkError as error:
        print(f"  FAILED: {error}")
        return False
    for figure in figures:
        print(f"  {figure}")
    return all(figure.met for figure in figures)


def main(chosen: list[str]) -> int:
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    for name in chosen:
        if name not in names:
            print(f"There is no benchmark '{name}'. There are: {' '.join(names)}", file=sys.stderr)
            return 2
    results = [run_benchmark(name) for name in chosen or names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
