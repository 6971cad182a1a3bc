"""Copies its input, with each line that ends in "; filler" as many times as the argument says."""

import sys

for line in sys.stdin:
    sys.stdout.write(line * (int(sys.argv[1]) if line.endswith("; filler\n") else 1))
