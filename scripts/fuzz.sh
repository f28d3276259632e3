#!/usr/bin/env bash
# fuzz.sh BUILD SECONDS [TARGET...]: fuzzes every target, or those named, for SECONDS each.
# What a target learns stays in BUILD/corpus/, and inputs that fail go to BUILD/findings/.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

build=$1
seconds=$2
shift 2
mapfile -t targets < <("$build/fuzz/fuzz-replay")
(($# > 0)) || set -- "${targets[@]}"
for target in "$@"; do
    if [[ " ${targets[*]} " != *" $target "* ]]; then
        echo "There is no target '$target'. The targets are: ${targets[*]}" >&2
        exit 2
    fi
done

export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}
failed=0
for target in "$@"; do
    log=$build/findings/$target.log
    mkdir -p "$build/corpus/$target" "$build/findings/$target"
    # The entropic schedule would take up to 40% of the time, as each input reaches so much code.
    if NESTPROF_FUZZ_TARGET=$target "$build/fuzz/fuzz" -max_total_time="$seconds" \
        -entropic=0 -malloc_limit_mb=512 -artifact_prefix="$build/findings/$target/" \
        "$build/corpus/$target" "tests/fuzz/seeds/$target" >"$log" 2>&1; then
        echo "$target: $(tail -1 "$log")"
    else
        tail -40 "$log"
        echo "$target: FAILED; see $log"
        failed=$((failed + 1))
    fi
done
echo "$(($# - failed)) passed, $failed failed"
((failed == 0))
