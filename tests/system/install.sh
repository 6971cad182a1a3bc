#!/usr/bin/env bash
# Usage: install.sh SOURCE BUILD. An installation runs the demo kernel without the checkout, honours
# DESTDIR, and packs into a .deb that registers the driver.
set -euo pipefail
source=$1
build=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

prefix="$scratch/a prefix"
cmake --install "$build" --prefix "$prefix"
[[ -f $prefix/include/CL/cl_lanewise.h ]]
if { ldd "$prefix/bin/lanewise" "$prefix/lib/liblanewise.so" && cat "$prefix"/etc/OpenCL/vendors/*; } |
  grep -F -e "$source/" -e "$build/" -e 'not found'; then
  exit 1
fi
OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors XDG_CACHE_HOME=$scratch/cache \
  "$build/examples/bfloat16_axpy" "$build/examples/bfloat16_axpy.spv"

DESTDIR=$scratch/stage cmake --install "$build" --prefix /opt/lanewise
[[ $(<"$scratch/stage/opt/lanewise/etc/OpenCL/vendors/lanewise.icd") == /opt/lanewise/lib/liblanewise.so ]]

cpack --config "$build/CPackConfig.cmake" -B "$scratch"
dpkg-deb --extract "$scratch"/lanewise_*.deb "$scratch/unpacked"
[[ $(<"$scratch/unpacked/etc/OpenCL/vendors/lanewise.icd") == /usr/lib/liblanewise.so ]]
[[ -x $scratch/unpacked/usr/bin/lanewise && -f $scratch/unpacked/usr/share/doc/lanewise/licenses/LLVM ]]
[[ $(dpkg-deb --field "$scratch"/lanewise_*.deb Depends) == *libllvm22* ]]
