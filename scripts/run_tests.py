"""Runs the suites named in $NESTPROF_SUITES, or all, on $NESTPROF_BUILD, and prints one total.

Arguments are passed to pytest.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT = 600  # seconds; only there to end a hang
CORES = min(len(os.sched_getaffinity(0)), 4)


def count_tap(output: str) -> Counter[str]:
    """Counts TAP lines. A test that was planned but never reported has failed."""
    planned = sum(map(int, re.findall(r"^1\.\.(\d+)$", output, re.MULTILINE)))
    results = re.findall(r"^(?:not )?ok \d+ .*", output, re.MULTILINE)
    skipped = sum("# SKIP" in line for line in results)
    passed = sum(line.startswith("ok") and "# SKIP" not in line for line in results)
    failed = max(planned, len(results)) - passed - skipped
    return Counter(passed=passed, skipped=skipped, failed=failed)


def run_tap(name: str, command: list[str], **variables: str) -> Counter[str]:
    """Runs a program that reports in TAP. One that crashes, hangs or runs no test has failed."""
    try:
        done = subprocess.run(
            command,
            env={**os.environ, "CMOCKA_MESSAGE_OUTPUT": "TAP", **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        print(f"{name}: FAILED, still running after {TIMEOUT} s")
        return Counter(failed=1)
    output = done.stdout.decode(errors="backslashreplace")
    counts = count_tap(output)
    if done.returncode != 0 or not any(counts.values()):
        counts["failed"] = max(counts["failed"], 1)
    if counts["failed"]:
        print(f"{output}{name}: FAILED, exit status {done.returncode}")
    else:
        print(f"{name}: {counts['passed']} ok")
    return counts


def run_unit_program(program: Path) -> Counter[str]:
    return run_tap(program.name, [str(program)])


def run_browser_file(file: Path) -> Counter[str]:
    # Open MPI fails when two launchers make their common folder at once.
    with tempfile.TemporaryDirectory(prefix="mpi", ignore_cleanup_errors=True) as folder:
        return run_tap(
            file.name,
            ["node", "--test-reporter=tap", str(file)],
            OMPI_MCA_orte_tmpdir_base=folder,
            PRTE_MCA_prte_tmpdir_base=folder,
        )


def run_browser_tests() -> Counter[str]:
    if subprocess.run([ROOT / "scripts" / "node.sh", "browser"]).returncode != 0:
        print("FAILED: the browser tests need Node.js, npm and chromium")
        return Counter(failed=1)
    files = sorted((ROOT / "tests" / "browser").glob("*.test.js"))
    with ThreadPoolExecutor(CORES) as pool:
        return sum(pool.map(run_browser_file, files), Counter())


def run_units(build: Path) -> Counter[str]:
    programs = [path for path in sorted(build.glob("unit/**/test_*")) if path.is_file()]
    if not programs:
        print(f"FAILED: no unit programs in {build / 'unit'}")
        return Counter(failed=1)
    return sum(map(run_unit_program, programs), Counter())


def count_junit(report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        tags = {child.tag for child in case}
        if tags & {"failure", "error"}:
            counts["failed"] += 1
        else:
            counts["skipped" if "skipped" in tags else "passed"] += 1
    return counts


def run_pytest(arguments: list[str], workers: int = CORES) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.xml"
        parallel = ["-n", str(workers), "--dist", "loadfile"]
        command = [sys.executable, "-m", "pytest", "-q", f"--junitxml={report}", *parallel]
        sys.stdout.flush()
        status = subprocess.run([*command, *arguments], cwd=ROOT).returncode
        counts = count_junit(report) if report.exists() else Counter()
    if status != 0:
        counts["failed"] = max(counts["failed"], 1)
    return counts


def run_commands(arguments: list[str]) -> Counter[str]:
    """Launchers sleep so much that one more worker finds a core free. A soak's programs do not."""
    return run_pytest(arguments, CORES if "--soak" in arguments else CORES + 1)


def run_emulated(way: str) -> Counter[str]:
    folders = [f"tests/{name}" for name in ("aarch64", "runtime", "watcher")]
    return run_pytest([f"--emulate={way}", *folders, *sys.argv[1:]])


def main() -> int:
    build = Path(os.environ.get("NESTPROF_BUILD", ROOT / "build"))
    suites: dict[str, Callable[[], Counter[str]]] = {
        "unit": lambda: run_units(build),
        "commands": lambda: run_commands(sys.argv[1:]),
        "browser": run_browser_tests,
    }
    chosen = os.environ.get("NESTPROF_SUITES", "").split() or list(suites)
    # These need the build of scripts/test_aarch64.sh, so they run only by name.
    suites["aarch64-process"] = lambda: run_emulated("process")
    suites["aarch64-machine"] = lambda: run_emulated("machine")
    for name in chosen:
        if name not in suites:
            print(f"There is no suite '{name}'. There are: {' '.join(suites)}", file=sys.stderr)
            return 2
    counts: Counter[str] = sum((suites[name]() for name in chosen), Counter())
    if counts["skipped"]:
        print(f"{counts['skipped']} skipped")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
