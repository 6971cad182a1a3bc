"""The drivers under comparison, and how to run a program on one of them."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
DEPS = Path(os.environ.get("LANEWISE_DEPS", ROOT / ".deps"))


class RunError(Exception):
    """A benchmark program failed, or gave a wrong answer."""


@dataclass(frozen=True)
class Driver:
    name: str
    vendors: Path
    preload: Path | None = None

    def run(self, program: str, *arguments: object, **variables: str) -> list[float]:
        """Runs a program of build/bench with only this driver in view, and parses its output."""
        environment = {**os.environ, "OCL_ICD_VENDORS": str(self.vendors), **variables}
        if self.preload:
            environment["LD_PRELOAD"] = str(self.preload)
        command = [str(BUILD / "bench" / program), *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RunError(f"{self.name}: {done.stderr.strip() or f'status {done.returncode}'}")
        return [float(word) for word in done.stdout.split()]


LANEWISE = Driver("Lanewise", BUILD / "vendors")
PEERS = [
    Driver("PoCL", DEPS / "pocl/etc/OpenCL/vendors"),
    # Under a C++ program, this runtime lists no platform without its own C++ library.
    Driver("Intel", DEPS / "intel/etc/OpenCL/vendors", DEPS / "intel/lib/libstdc++.so.6"),
]


def table_row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def table_header(*titles: str) -> str:
    """The head of a Markdown table whose columns, but for the first, hold numbers."""
    return table_row(*titles) + "\n" + table_row("---", *["--:"] * (len(titles) - 1))
