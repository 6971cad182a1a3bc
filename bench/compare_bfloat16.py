"""Measures bfloat16 against half, float, the memory's bandwidth and OpenBLAS, all in one run.

Checks every answer, and exits with status 1 if a target is missed.
"""

import argparse
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass

from drivers import BUILD, DEPS, LANEWISE, RunError

KERNELS = BUILD / "examples/language_model"
OPENBLAS = DEPS / "openblas/lib/libopenblas.so.0"


@dataclass(frozen=True)
class Target:
    name: str
    unit: str
    scale: float
    bound: float

    def is_met(self, ratio: float) -> bool:
        """A time must stay below its bound, and a rate above."""
        return ratio <= self.bound if self.unit == "ms" else ratio >= self.bound


TARGETS = [
    Target("axpy, against half", "ms", 1e3, 1.2),
    Target("axpy, against float", "ms", 1e3, 0.75),
    Target("matrix-vector, against read bandwidth", "GB/s", 1e-9, 0.8),
    Target("1024^3 multiply, B by rows, against sgemm", "GFLOP/s", 1e-9, 0.7),
    Target("1024^3 multiply, B by columns, against sgemm", "GFLOP/s", 1e-9, 0.7),
]


def measure() -> list[tuple[float, float]]:
    """Our figure and the other one for each target."""
    bfloat, half, single = LANEWISE.run("bfloat16", "axpy")
    (streamed,) = LANEWISE.run("bfloat16", "matrix-vector", KERNELS)
    _, read, _ = LANEWISE.run("machine_limits")
    rates = LANEWISE.run("bfloat16", "multiply", KERNELS, OPENBLAS)
    return [
        (bfloat, half),
        (bfloat, single),
        (streamed, read),
        *zip(rates[:2], rates[2:], strict=True),
    ]


def describe_openblas() -> str:
    """Asks in another process, so that none of the library's threads runs during the timings."""
    script = (
        "import ctypes, sys; blas = ctypes.CDLL(sys.argv[1]);"
        "blas.openblas_get_config.restype = ctypes.c_char_p;"
        "print(blas.openblas_get_config().decode(), 'on', blas.openblas_get_num_threads(), 'threads')"
    )
    return subprocess.check_output([sys.executable, "-c", script, OPENBLAS], text=True).strip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="report medians of this many")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    if not OPENBLAS.exists():
        parser.error(f"{OPENBLAS} is missing; run scripts/setup --peers")
    # These would keep OpenBLAS from its best kernel for the CPU, or from some of the cores.
    for name in list(os.environ):
        if name.startswith("OPENBLAS_") or name in ("OMP_NUM_THREADS", "GOTO_NUM_THREADS"):
            del os.environ[name]

    print(describe_openblas(), end="\n\n", flush=True)
    results = [measure() for _ in range(rounds)]
    print("| Work | bfloat16 | Other | Ratio | Target |\n|---|--:|--:|--:|---|")
    missed = False
    for target, pairs in zip(TARGETS, zip(*results, strict=True), strict=True):
        ours, other = (statistics.median(each) * target.scale for each in zip(*pairs, strict=True))
        met = target.is_met(ours / other)
        missed |= not met
        print(
            f"| {target.name} | {ours:.1f} {target.unit} | {other:.1f} {target.unit} "
            f"| {ours / other:.2f} | {target.bound}: {'met' if met else 'MISSED'} |"
        )
    return int(missed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RunError as error:
        sys.exit(str(error))
