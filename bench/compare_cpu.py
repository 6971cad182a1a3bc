"""Times the kernels in bench/cpu_kernels, which are written for CPUs, as compare_kernels does."""

import sys

from compare_kernels import main
from drivers import ROOT

if __name__ == "__main__":
    sys.exit(main(ROOT / "bench/cpu_kernels"))
