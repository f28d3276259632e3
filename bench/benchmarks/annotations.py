"""The cost of an empty range of Kokkos or NVTX, with the library's own share."""

from pathlib import Path
from statistics import median

from bench import harness
from bench.harness import NESTPROF, ROOT, Figure

FORMS = {
    "region": "a Kokkos region",
    "kernel": "a Kokkos kernel",
    "push": "NVTX, push and pop",
    "start": "NVTX, start and end",
    "registered": "NVTX, a registered string in a domain",
    "domain": "NVTX, plain text in a domain",
}
RANGES_PER_ROUND = 2000


def build(folder: Path) -> Path:
    toolkit, program = folder / "nvtx", folder / "annotated_ranges"
    harness.run("micromamba", "create", "-y", "-p", toolkit, "-c", "conda-forge", "cuda-nvtx-dev")
    (headers,) = toolkit.glob("targets/*/include")
    source = ROOT / "bench" / "programs" / "annotated_ranges.cc"
    flags = (f"-I{headers}", "-I/usr/include/trilinos", "-ltrilinos_kokkoscore", "-ldl")
    harness.run("c++", "-O2", source, *flags, "-o", program)
    return program


def nanoseconds(program: Path, form: str) -> float:
    profile = program.with_name(f"{form}.nprof")
    output = harness.run(NESTPROF, "run", "-q", "--no-sample", "-o", profile, program, form).stdout
    rounds = list(map(float, output.split()))
    harness.check_calls(profile, RANGES_PER_ROUND * len(rounds))
    return median(rounds)


def measure(folder: Path) -> list[Figure]:
    program = build(folder)
    return [
        Figure(title, nanoseconds(program, form), "ns", under=60) for form, title in FORMS.items()
    ]
