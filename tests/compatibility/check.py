"""Fail if something that users rely on has gone or changed. Additions pass.

A surface is described as a set of facts, a line each, and its baseline lists those that were
released. To add today's: cmake --build --preset test --target baselines
"""

import argparse
import difflib
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import command_line
import headers
import libraries
import sources

ROOT = Path(__file__).resolve().parents[2]
BASELINES = Path(__file__).with_name("baselines")
SKIPPED = 77

# Each takes the build folder.
SURFACES: dict[str, Callable[[Path], Iterable[str]]] = {
    "symbols": lambda build: libraries.symbols(build / "lib"),
    "headers": lambda build: headers.declarations(ROOT),
    "flags": lambda build: command_line.flags(build / "bin/temper"),
    "json": lambda build: command_line.json_fields(build / "bin/temper"),
    "environment": lambda build: sources.environment_variables(ROOT),
    "python": lambda build: sources.python_module(ROOT / "python/temper"),
}


def check(baseline: Path, facts: set[str]) -> bool:
    released = set(baseline.read_text().splitlines())
    if not released:
        sys.exit(f"{baseline} is empty")
    added = facts - released
    for fact in sorted(released - facts):
        print(f"Gone or changed: {fact}")
        for similar in difflib.get_close_matches(fact, added, n=1):
            print(f"    perhaps now: {similar}")
    if added:
        print(f"{len(added)} additions are not guarded until the target `baselines` is built")
    return released <= facts


def update(baseline: Path, facts: set[str]) -> bool:
    """Only add: to break a promise, its line must be deleted on purpose."""
    released = set(baseline.read_text().splitlines()) if baseline.exists() else set()
    baseline.write_text("".join(f"{fact}\n" for fact in sorted(released | facts)))
    return check(baseline, facts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("surface", nargs="?", choices=SURFACES)
    parser.add_argument("--update", action="store_true")
    arguments = parser.parse_args()
    names = [arguments.surface] if arguments.surface else list(SURFACES)
    if "headers" in names and not shutil.which(headers.CLANG):
        print(f"Reading the headers needs {headers.CLANG}")
        return SKIPPED
    act = update if arguments.update else check
    build = arguments.build.resolve()
    results = [act(BASELINES / f"{name}.txt", set(SURFACES[name](build))) for name in names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
