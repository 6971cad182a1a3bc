#!/usr/bin/env bash
# Usage: avx512.sh LANEWISE KERNELS. Code for AVX-512 can't be run on every machine that tests, but
# it must compile, and use its 512-bit registers and masks.
set -euo pipefail

for kernel in black_scholes gemm_tiled mandelbrot particles sobel softmax; do
  code=$("$1" compile --cpu=x86-64-v4 --emit=asm -cl-std=CL3.0 --local=16,16 "$2/$kernel.cl")
  [[ $code == *%zmm* && $code == *'{%k'* ]] || { echo "$kernel has no AVX-512 code" && exit 1; }
done
