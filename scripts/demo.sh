#!/usr/bin/env bash
# demo.sh BUILD: builds the example, profiles it and prints its report, showing each command.
set -euo pipefail

build=$1
program=$build/demo/argon

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

mkdir -p "$build/demo"
show cc -O2 -g examples/argon.c -o "$program" -lm
show "$build/bin/nestprof" run -q -o "$program.nprof" "$program"
show "$build/bin/nestprof" report "$program.nprof"
