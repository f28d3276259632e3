#!/usr/bin/env bash
# lint.sh [CHECK...]: runs every check, or those named, on the tree and on $NESTPROF_BUILD.
# To add one, write a function check_NAME and list it below.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

checks=(format tidy ruff mypy shell eslint tsc includes runtime)
build=${NESTPROF_BUILD:-build}
python=${PYTHON:-python3}

# Runs the command on the project's files that match: on_files PATTERN... -- [XARGS OPTIONS] COMMAND
on_files() {
    local patterns=()
    while [[ $1 != -- ]]; do
        patterns+=("$1")
        shift
    done
    shift
    git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" | xargs -0 "$@"
}

check_format() {
    on_files '*.c' '*.h' '*.cc' '*.cpp' -- clang-format --dry-run --Werror
}

# Programs that tests, examples and benchmarks compile for themselves are unknown to CMake, and
# take the flags in tests/programs/compile_flags.txt. So is the code for another processor.
check_tidy() {
    local tidy=(-n 1 -P "$(nproc)" clang-tidy --quiet) status=0 arch cpu foreign=()
    # The analyzer wanders over a large heap, and huge pages save it a fifth of its time.
    local -x GLIBC_TUNABLES=glibc.malloc.hugetlb=1
    {
        for arch in src/runtime/arch/*/; do
            cpu=$(basename "$arch")
            [ "$cpu" != "$(uname -m)" ] || continue
            foreign+=(":!$arch" ":!tests/unit/runtime/unwind_$cpu.c")
            [ -d "/usr/$cpu-linux-gnu/include" ] || continue
            on_files "$arch*.c" -- -I{} clang-tidy --quiet {} -- "--target=$cpu-linux-gnu" \
                -std=gnu11 -D_GNU_SOURCE -Isrc "-I$arch" -isystem "/usr/$cpu-linux-gnu/include" ||
                status=1
        done
        on_files 'src/*.c' 'tests/unit/*.c' 'tests/fuzz/*.c' 'bench/generator/*.c' \
            "${foreign[@]}" -- \
            "${tidy[@]}" -p "$build" --extra-arg=-Wno-unknown-warning-option || status=1
        on_files '*.c' ':!src' ':!tests/unit' ':!tests/fuzz' ':!bench/generator' -- \
            "${tidy[@]}" -p tests/programs || status=1
        return "$status"
    } 2>&1 | sed '/^[0-9]* warnings\? generated\.$/d'
}

# Debian 12 has no ruff, so it comes from conda-forge when it is not on PATH.
check_ruff() {
    local PATH=$PATH:$PWD/.tools/ruff/bin
    if ! command -v ruff >/dev/null; then
        if ! command -v micromamba >/dev/null; then
            echo "ruff is missing: install it (pipx install ruff), or install micromamba" >&2
            return 1
        fi
        echo "Installing ruff from conda-forge into .tools/"
        micromamba create --yes --quiet --prefix "$PWD/.tools/ruff" --channel conda-forge ruff ||
            return
    fi
    ruff check --quiet . && on_files '*.py' -- ruff format --quiet --diff
}

check_mypy() {
    on_files '*.py' ':!tests' -- mypy --no-error-summary
}

check_shell() {
    on_files '*.sh' .ci/run -- shellcheck
}

# The page joins web/*.js into one script, and only then can a name be seen to be unused.
check_eslint() {
    scripts/node.sh && npx eslint --max-warnings 0 . &&
        cat web/*.js | npx eslint --max-warnings 0 --stdin --stdin-filename web/joined.js
}

check_tsc() {
    local project status=0
    scripts/node.sh || return
    for project in tsconfig*.json; do
        npx tsc --project "$project" || status=1
    done
    return "$status"
}

check_includes() {
    "$python" scripts/check_includes.py
}

check_runtime() {
    local shim
    "$python" scripts/check_runtime.py "$build/lib/libnestprof.so" src/runtime/exports.map || return
    for shim in "$build"/lib/libnestprof-*.so; do
        "$python" scripts/check_runtime.py "$shim" src/adapters/exports.map || return
    done
}

(($# > 0)) || set -- "${checks[@]}"
for check in "$@"; do
    if [[ " ${checks[*]} " != *" $check "* ]]; then
        echo "There is no check '$check'. The checks are: ${checks[*]}" >&2
        exit 2
    fi
done
failed=0
for check in "$@"; do
    if "check_$check"; then
        echo "$check: ok"
    else
        echo "$check: FAILED"
        failed=$((failed + 1))
    fi
done
echo "$(($# - failed)) passed, $failed failed"
((failed == 0))
