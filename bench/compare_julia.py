"""Times kernels of the shapes that Julia generates, and the build of a huge one, on each driver."""

import argparse
import math
import sys

from drivers import DEPS, LANEWISE, PEERS, ROOT, RunError, table_header, table_row

CASES = [
    "Add, by global id",
    "Add, KernelAbstractions' indexing",
    "The same with bounds checks",
    "3-D stencil",
    "2-D broadcast",
    "Sum",
]
HUGE_OPERATIONS = 20_000


def compare_shapes(seconds: float) -> None:
    drivers = [LANEWISE, *PEERS]
    julia, script = DEPS / "julia/bin/julia", ROOT / "bench/julia/time_shapes.jl"
    runs = [driver.run(str(julia), "--startup-file=no", script, seconds) for driver in drivers]
    names = [driver.name for driver in drivers]
    print(table_header("Microseconds", *names, "Plain Julia", "Speed-up"))
    for index, case in enumerate(CASES):
        ours, *peers = (run[2 * index] for run in runs)
        plain = min(run[2 * index + 1] for run in runs)
        if math.isinf(ours):
            raise RunError(f"{LANEWISE.name}: '{case}' gives a wrong result")
        times = (
            "wrong" if math.isinf(time) else f"{time * 1e6:.0f}" for time in (ours, *peers, plain)
        )
        print(table_row(case, *times, f"{min(peers) / ours:.1f}"), flush=True)


def compare_builds() -> None:
    intel = next(peer for peer in PEERS if peer.name == "Intel")
    print(table_header("Straight-line kernel", "Operations", "Build (s)", "Launch (ms)"))
    for driver, scale in [(intel, 1), (LANEWISE, 1), (LANEWISE, 10)]:
        operations = HUGE_OPERATIONS * scale
        build, launch = driver.run("time_huge_kernel", operations, LANEWISE_CACHE_MB="0")
        row = table_row(driver.name, f"{operations:,}", f"{build:.1f}", f"{launch * 1e3:.1f}")
        print(row, flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["shapes", "builds"], help="default: both")
    parser.add_argument("--seconds", type=float, default=0.3, help="the least time of one case")
    options = parser.parse_args()
    try:
        if options.part != "builds":
            compare_shapes(options.seconds)
            print()
        if options.part != "shapes":
            compare_builds()
    except RunError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
