#!/usr/bin/env bash
# demo.sh BUILD: builds the example, profiles it, prints its report and writes its page.
set -euo pipefail

build=$1
program=$build/demo/flame
nestprof=$build/bin/nestprof
compile=(-O2 -g -Iinclude examples/flame.c -o "$program"
    -L"$build/lib" "-Wl,-rpath,\$ORIGIN/../lib" -lnestprof -lm)

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

mkdir -p "$build/demo"
if command -v mpicc >/dev/null && command -v mpirun >/dev/null; then
    # Open MPI would refuse root, as in a container, and a machine with one core.
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    show mpicc -DUSE_MPI "${compile[@]}"
    show mpirun -n 2 "$nestprof" run -q -o "$program.nprof" "$program"
else
    echo "There is no MPI here, so the example runs serially."
    show cc "${compile[@]}"
    show "$nestprof" run -q -o "$program.nprof" "$program"
fi
show "$nestprof" report "$program.nprof"
show "$nestprof" html "$program.nprof" -o "$program.html"
printf '\nOpen this in a browser: %s\n' "$(realpath "$program.html")"
echo "docs/tutorial.md goes on from here, and fixes the example."
