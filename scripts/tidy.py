"""Runs clang-tidy on the given sources, but not on those that passed since they were last built."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


def object_files() -> dict[Path, Path]:
    """Each source's object file, which is rebuilt when the source, a header or a flag changes."""
    objects = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        objects[Path(entry["file"]).resolve()] = Path(
            entry["directory"], words[words.index("-o") + 1]
        )
    return objects


def passes(source: Path, built: Path | None) -> bool:
    stamp = BUILD / "tidy" / source.relative_to(ROOT)
    if built and built.exists() and stamp.exists():
        inputs = [source, built, ROOT / ".clang-tidy"]
        if stamp.stat().st_mtime > max(path.stat().st_mtime for path in inputs):
            return True
    command = ["clang-tidy-22", "--quiet", "-p", str(BUILD), str(source)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, flush=True)
        return False
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp.touch()
    return True


def main() -> int:
    objects = object_files()
    sources = [Path(name).resolve() for name in sys.argv[1:]]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda source: passes(source, objects.get(source)), sources))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
