#!/usr/bin/env bash
# clinfo lists the device, and gets an answer to every query that it makes.
set -euo pipefail

listing=$(clinfo)
grep -q 'Platform Name  *Lanewise' <<<"$listing"
grep -q 'Device Type  *CPU' <<<"$listing"
if grep -E 'error -?[0-9]+>|size mismatch' <<<"$listing"; then
  exit 1
fi
