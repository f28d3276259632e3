#!/usr/bin/env bash
# test_aarch64.sh BUILD short|long [PYTEST_FLAGS...]: builds for AArch64 in BUILD-aarch64, tests that
# under QEMU, and prints one total. BUILD has this processor's command.
set -euo pipefail
cd "$(dirname "$0")/.."

if (($# < 2)) || [[ $2 != short && $2 != long ]]; then
    echo "usage: $0 BUILD short|long [PYTEST_FLAGS...]" >&2
    exit 2
fi
cross=$(realpath "$1")-aarch64
form=$2
shift 2

scripts/packages.sh add aarch64
if [[ $form == long ]]; then
    scripts/packages.sh add aarch64-machine
    scripts/unpack_packages.sh aarch64-sysroot arm64
    options=(-DNESTPROF_RUNTIME_ONLY=OFF -DNESTPROF_TESTS=ON -DNESTPROF_MPI=OFF)
    ways=(process machine)
else
    options=(-DNESTPROF_RUNTIME_ONLY=ON)
    ways=(process)
fi
cmake -S . -B "$cross" --log-level=WARNING -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake \
    -DNESTPROF_WERROR=ON "${options[@]}"
cmake --build "$cross" --parallel "${JOBS:-$(nproc)}"

NESTPROF_BUILD=$cross NESTPROF_SUITES="${ways[*]/#/aarch64-}" \
    "${PYTHON:-/usr/bin/python3}" scripts/run_tests.py "$@"
