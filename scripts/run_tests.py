"""Runs the unit programs and pytest on $NESTPROF_BUILD, and prints one total.

Arguments are passed to pytest.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
UNIT_TIMEOUT = 600  # seconds; only there to end a hang


def count_tap(output: str) -> Counter[str]:
    """Counts cmocka's TAP lines. A test that was planned but never reported has failed."""
    planned = sum(map(int, re.findall(r"^1\.\.(\d+)$", output, re.MULTILINE)))
    results = re.findall(r"^(?:not )?ok \d+ .*", output, re.MULTILINE)
    skipped = sum("# SKIP" in line for line in results)
    passed = sum(line.startswith("ok") and "# SKIP" not in line for line in results)
    failed = max(planned, len(results)) - passed - skipped
    return Counter(passed=passed, skipped=skipped, failed=failed)


def run_unit_program(program: Path) -> Counter[str]:
    """Runs one cmocka program. One that crashes, hangs or runs no test has failed."""
    try:
        done = subprocess.run(
            [program],
            env={**os.environ, "CMOCKA_MESSAGE_OUTPUT": "TAP"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=UNIT_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        print(f"{program.name}: FAILED, still running after {UNIT_TIMEOUT} s")
        return Counter(failed=1)
    output = done.stdout.decode(errors="backslashreplace")
    counts = count_tap(output)
    if done.returncode != 0 or not any(counts.values()):
        counts["failed"] = max(counts["failed"], 1)
    if counts["failed"]:
        print(f"{output}{program.name}: FAILED, exit status {done.returncode}")
    else:
        print(f"{program.name}: {counts['passed']} ok")
    return counts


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


def run_pytest(arguments: list[str]) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.xml"
        parallel = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadfile"]
        command = [sys.executable, "-m", "pytest", "-q", f"--junitxml={report}", *parallel]
        sys.stdout.flush()
        status = subprocess.run([*command, *arguments], cwd=ROOT).returncode
        counts = count_junit(report) if report.exists() else Counter()
    if status != 0:
        counts["failed"] = max(counts["failed"], 1)
    return counts


def main() -> int:
    build = Path(os.environ.get("NESTPROF_BUILD", ROOT / "build"))
    counts = run_units(build) + run_pytest(sys.argv[1:])
    if counts["skipped"]:
        print(f"{counts['skipped']} skipped")
    print(f"{counts['passed']} passed, {counts['failed']} failed")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
