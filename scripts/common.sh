# shellcheck shell=bash
# Paths shared by the scripts in this folder.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # Read by the scripts that source this file.
deps=${LANEWISE_DEPS:-$root/.deps}
