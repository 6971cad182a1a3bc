"""Reads the names of passes, and fails if no RUN line of a test in this folder runs one of them."""

import re
import sys
from pathlib import Path

passes = set(sys.stdin.read().split())
if not passes:
    sys.exit("got no names of passes")
for test in Path(__file__).parent.glob("*.ll"):
    for names in re.findall(r"^; RUN:.* --run=(\S+)", test.read_text(), re.MULTILINE):
        passes -= set(names.split(","))
if passes:
    sys.exit("no test in tests/passes runs " + ", ".join(sorted(passes)))
