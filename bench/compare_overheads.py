"""Times start-up, builds and launches on Lanewise and its peers, and Lanewise's use of cores."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from drivers import LANEWISE, PEERS, ROOT, Driver, table_header, table_row

COMPUTE_BOUND = ["black_scholes", "hash", "mandelbrot", "nbody"]


def measure(driver: Driver) -> dict[str, float]:
    """One process with an empty cache, then one with the cache that the first left."""
    with tempfile.TemporaryDirectory() as cache:
        listed, cold, _, another, launch, queued = driver.run(
            "time_overheads", "all", XDG_CACHE_HOME=cache
        )
        _, warm, resident = driver.run("time_overheads", XDG_CACHE_HOME=cache)
    return {
        "Load and list the device (ms)": listed * 1e3,
        "Start to first result, empty cache (ms)": cold * 1e3,
        "Start to first result, warm cache (ms)": warm * 1e3,
        "Build and run one more small program (ms)": another * 1e3,
        "Small launch and `clFinish` (us)": launch * 1e6,
        "Each of 20,000 queued launches (us)": queued * 1e6,
        "Resident memory added, warm cache (MB)": resident / 1e6,
    }


def scaling(kernel: str, threads: int) -> float:
    source = ROOT / "bench/kernels" / f"{kernel}.cl"
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder) / "answer"
        one, many = (
            LANEWISE.run("time_kernel", source, answer, 0.3, LANEWISE_THREADS=str(count))[0]
            for count in (1, threads)
        )
    return one / many


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each; the median counts")
    rounds = parser.parse_args().rounds
    drivers = [LANEWISE, *PEERS]
    runs = [[measure(driver) for driver in drivers] for _ in range(rounds)]
    print(table_header("", *(driver.name for driver in drivers), "Better peer / Lanewise"))
    for name in runs[0][0]:
        figures = [statistics.median(run[name] for run in own) for own in zip(*runs, strict=True)]
        ratio = min(figures[1:]) / figures[0]
        print(table_row(name, *(f"{figure:.3g}" for figure in figures), f"{ratio:.1f}"))

    threads = len(os.sched_getaffinity(0))
    gains = ", ".join(f"{kernel} {scaling(kernel, threads):.2f}x" for kernel in COMPUTE_BOUND)
    print(f"\n{threads} threads over one: {gains}.")


if __name__ == "__main__":
    main()
