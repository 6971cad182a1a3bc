#!/usr/bin/env bash
# Usage: mpi.sh MPI_STENCIL. Two ranks that fill one cache at once get the result of one rank, and
# each keeps its pool to the CPU that it is bound to.
set -euo pipefail

XDG_CACHE_HOME=$(mktemp -d)
trap 'rm -rf "$XDG_CACHE_HOME"' EXIT
export XDG_CACHE_HOME

run() {
  mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo "$@"
}
two=$(run -n 2 --use-hwthread-cpus --bind-to hwthread:overload-allowed "$1")
one=$(run -n 1 --bind-to none "$1")
printf '%s\n' "$two" "$one"

[[ $(grep -c 'has 1 threads' <<<"$two") == 2 ]]
[[ $(grep 'checksum [1-9]' <<<"$two") == "$(grep 'checksum [1-9]' <<<"$one" || echo none)" ]]
