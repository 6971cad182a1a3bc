"""Times every kernel in a folder on Lanewise and its peers, and checks that they agree."""

import argparse
import math
import statistics
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from chart import draw_ratios
from drivers import BUILD, LANEWISE, PEERS, ROOT, Driver, RunError, table_header, table_row

# A kernel that moves its buffers at this share of the memory's speed has no more to give.
SATURATED = 0.85


@dataclass
class Result:
    kernel: str
    seconds: dict[Driver, float] = field(default_factory=dict)
    buffer_bytes: float = 0

    def speedup(self, peer: Driver) -> float:
        return self.seconds[peer] / self.seconds[LANEWISE]

    def speedup_over_best(self) -> float:
        return min(self.speedup(peer) for peer in PEERS)


def measure(source: Path, rounds: int, duration: float, warm_up: float) -> Result:
    """Takes the drivers in turn, so that a slow spell of the machine hits them alike."""
    result = Result(source.stem)
    with tempfile.TemporaryDirectory() as folder:
        for driver in [*PEERS, LANEWISE] * rounds:
            seconds, result.buffer_bytes = driver.run(
                "time_kernel", source, Path(folder) / "answer", duration, warm_up
            )
            result.seconds[driver] = min(seconds, result.seconds.get(driver, math.inf))
    return result


def describe(result: Result, bandwidth: float) -> str:
    saturated = result.buffer_bytes / result.seconds[LANEWISE] >= SATURATED * bandwidth
    return table_row(
        result.kernel + (" \\*" if saturated else ""),
        *(f"{result.seconds[driver] * 1e3:.3f}" for driver in [LANEWISE, *PEERS]),
        f"{result.speedup_over_best():.2f}",
    )


def summarize(results: list[Result], bandwidth: float) -> list[str]:
    means = [
        f"{statistics.geometric_mean(result.speedup(peer) for result in results):.2f}x {peer.name}"
        for peer in PEERS
    ]
    ratios = [result.speedup_over_best() for result in results]
    means.append(f"{statistics.geometric_mean(ratios):.2f}x the better peer on each kernel")
    return [
        "",
        f"\\* At {SATURATED:.0%} or more of the memory bandwidth, {bandwidth / 1e9:.1f} GB/s.",
        "",
        f"Geometric mean: {', '.join(means)}. Lowest: {min(ratios):.2f}x.",
    ]


def main(default_folder: Path) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", help="names of kernels (default: all)")
    parser.add_argument("--folder", type=Path, default=default_folder, help="where the kernels are")
    parser.add_argument(
        "--rounds", type=int, default=3, help="runs of each driver; the best counts"
    )
    parser.add_argument("--seconds", type=float, default=0.3, help="the least time of one run")
    parser.add_argument(
        "--warm-up", type=float, default=1.5, help="seconds of untimed launches before each run"
    )
    parser.add_argument(
        "--output", type=Path, default=BUILD / "bench", help="folder for the results"
    )
    options = parser.parse_args()
    folder = options.folder
    sources = [folder / f"{name}.cl" for name in options.kernels] or sorted(folder.glob("*.cl"))

    bandwidth = LANEWISE.run("machine_limits")[0]
    names = [f"{driver.name} (ms)" for driver in [LANEWISE, *PEERS]]
    lines = [table_header("Kernel", *names, "Speed-up")]
    print(*lines, sep="\n")
    results = []
    for source in sources:
        try:
            results.append(measure(source, options.rounds, options.seconds, options.warm_up))
        except RunError as error:
            print(f"{source.stem}: {error}", file=sys.stderr)
            continue
        lines.append(describe(results[-1], bandwidth))
        print(lines[-1], flush=True)
    if len(results) != len(sources):
        return 1

    summary = summarize(results, bandwidth)
    print(*summary, sep="\n")
    options.output.mkdir(parents=True, exist_ok=True)
    (options.output / f"{folder.name}.md").write_text("\n".join([*lines, *summary, ""]))
    ratios = {result.kernel: result.speedup_over_best() for result in results}
    (options.output / f"{folder.name}.svg").write_text(draw_ratios(ratios))
    return 0


if __name__ == "__main__":
    sys.exit(main(ROOT / "bench/kernels"))
