"""Time `temper db import` on a file, and on the same file made up to ten times as long.

usage: import_time.py TEMPER FILE [FLAG...]

The copies of each result differ in one more parameter, so that all are stored. In a file of
Temper's they differ in one more extent. The times are CPU seconds, the least of three runs.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Document = dict[str, Any]


def lengthened(document: Document, factor: int) -> Document:
    def copies(entries: list[Document], member: str) -> list[Document]:
        return [e | {member: e[member] | {"copy": 1 + i}} for i in range(factor) for e in entries]

    if "cache" in document:
        entries = document["cache"].items()
        cache = {f"{key},{i}": e | {"copy": i} for i in range(factor) for key, e in entries}
        keys = [*document["tune_params_keys"], "copy"]
        return document | {"cache": cache, "tune_params_keys": keys}
    if "measurements" in document:
        return document | {"measurements": copies(document["measurements"], "extents")}
    member = "configuration" if "configuration" in document["results"][0] else "parameters"
    return document | {"results": copies(document["results"], member)}


def import_once(command: list[str]) -> tuple[float, int]:
    """Return the CPU seconds, and the records added to an empty database."""
    with tempfile.TemporaryDirectory() as folder:
        before = os.times()
        output = subprocess.check_output(
            [*command, "--db", f"{folder}/db", "--json"],
            env=os.environ | {"TEMPER_CACHE_DIR": folder},
        )
        after = os.times()
    seconds = after.children_user + after.children_system
    return seconds - before.children_user - before.children_system, json.loads(output)["added"]


def main(temper: str, source: str, *flags: str) -> None:
    content = Path(source).read_bytes()
    document = json.loads(gzip.decompress(content) if source.endswith(".gz") else content)
    print(f"{'length':>6} {'MB':>6} {'records':>8} {'seconds':>8} {'us a record':>12}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.json")
        for factor in (1, 2, 5, 10):
            size = path.write_text(json.dumps(lengthened(document, factor)))
            command = [temper, "db", "import", str(path), *flags]
            seconds, records = min(import_once(command) for _ in range(3))
            each = 1e6 * seconds / records
            print(
                f"{factor:5}x {size / 1e6:6.1f} {records:8} {seconds:8.2f} {each:12.1f}", flush=True
            )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
