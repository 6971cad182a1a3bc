"""Fails if an #include between the folders of lib/ runs against their order."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include only those after it. So the include graph has no cycle.
ORDER = [
    "CL/api",
    "CL/core",
    "CL/jit",
    "CL/exec",
    "compiler",
    "compiler/frontend",
    "compiler/matrix",
    "compiler/spirv",
    "compiler/builtins",
    "compiler/program",
    "compiler/prepare",
    "compiler/plan",
    "compiler/vectorize",
    "compiler/workgroup",
    "compiler/finish",
    "compiler/analysis",
    "compiler/target",
    "compiler/ir",
    "kernel/math",
    "kernel",
    "protocol",
    "abi",
    "support",
]


def faults(lib: Path) -> Iterator[str]:
    for source in sorted(lib.rglob("*")):
        if source.suffix not in (".h", ".cpp", ".cl"):
            continue
        name = source.relative_to(lib)
        folder = name.parent.as_posix()
        if folder not in ORDER:
            yield f"lib/{name}: give {folder} its place in scripts/layers.py"
            continue
        allowed = ORDER[ORDER.index(folder) :]
        # The driver never compiles.
        if folder.startswith("CL/"):
            allowed = [each for each in allowed if not each.startswith("compiler")]
        for included in re.findall(r'^#\s*include "(.+)/[^/]+"', source.read_text(), re.MULTILINE):
            if included not in allowed:
                yield f"lib/{name}: {folder} may not include {included}"


def main() -> int:
    found = list(faults(Path(sys.argv[1])))
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
