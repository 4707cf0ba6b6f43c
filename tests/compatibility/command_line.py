"""The flags of the temper command, and the fields of what it prints with --json."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

VERSION_1 = Path(__file__).with_name("version_1")
CALL_BLAS = "import ctypes; ctypes.CDLL('libblas.so.3').cblas_sasum(1, bytes(4), 1)"

# Between them they fill every list and every field. They run in this order, in one folder.
SCENARIOS = {
    "devices": "",
    "identify": "--name Mali-G78",
    "explain": "gemm -m 64 -n 64 -k 64 --name Unheard-of --source",
    "bench": "axpy --workload db/workload.csv --against openblas",
    "warm": "axpy -n 1024",
    "tune": "axpy -n 1024 --budget 0.5",
    "contribute": "mine.json axpy --type f32 --budget 0.01",
    "run": f"-- {shlex.join([sys.executable, '-c', CALL_BLAS])}",
    "db list": "--db db",
    "db lookup": "--db db --kernel blur --name Mali-G78",
    "db evaluate": "--db db --kernel blur",
    "db export": "exported --db db",
    "db import": "db/radeon.json --db other",
    "db merge": "db --db other",
    "db check": "--db db",
}

# Their keys are data.
MAPS = {"parameters", "extents", "failed_trials", "missing"}

TYPES = {
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "list",
    dict: "object",
}


def flags_in(help_text: str, command: str) -> Iterator[str]:
    required, positionals = [], 0
    for heading, body in re.findall(r"^(\S.*):\n((?: .*\n)+)", help_text, re.MULTILINE):
        for line in re.findall(r"^  (\S+(?: [A-Z.]+(?!\S))*)", body, re.MULTILINE):
            names, *traits = line.split()
            if heading == "Subcommands":
                yield f"{command} has the subcommand {names}"
                continue
            if heading == "Positionals":
                positionals += 1
                names = f"argument-{positionals}"
            if "REQUIRED" in traits:
                traits.remove("REQUIRED")
                required.append(names)
            yield from (" ".join([command, name, *traits]) for name in names.split(","))
    yield f"{command} requires {' '.join(sorted(required)) or 'nothing'}"


def flags(temper: Path, *words: str) -> Iterator[str]:
    text = subprocess.check_output([temper, *words, "--help"], text=True)
    for fact in flags_in(text, " ".join(["temper", *words])):
        yield fact
        if " has the subcommand " in fact:
            yield from flags(temper, *words, fact.split()[-1])


def fields_in(value: Any, path: str, with_types: bool = True) -> Iterator[str]:
    """That each field is there, and unless it is null, its type."""
    yield path
    if value is not None and with_types:
        yield f"{path}: {TYPES[type(value)]}"
    if isinstance(value, list):
        for item in value:
            yield from fields_in(item, f"{path}[]", with_types)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in MAPS and isinstance(item, dict):
                item = {}
            yield from fields_in(item, f"{path}.{key}", with_types)


def run(temper: Path, folder: Path, command: str, arguments: str, status: int = 0) -> Any:
    result = subprocess.run(
        [temper, *command.split(), "--json", *shlex.split(arguments)],
        cwd=folder,
        env=os.environ | {"TEMPER_DB_DIR": "db", "TEMPER_OFFLOAD": "never"},
        capture_output=True,
        text=True,
    )
    if result.returncode != status:
        raise RuntimeError(f"temper {command} gave {result.returncode}: {result.stderr}")
    return json.loads(result.stdout)


def add_thin_problem(folder: Path) -> None:
    """Whether the tuner leaves one depends on the machine's speed."""
    records = json.loads((VERSION_1 / "radeon.json").read_text())
    records["device"]["name"] = "Radeon RX 7700"
    records["measurements"][0] |= {"kernel": "sharpen", "results": {"97a68e": 0.001}}
    (folder / "thin.json").write_text(json.dumps(records))


def json_fields(temper: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(VERSION_1, folder / "db")
        add_thin_problem(folder / "db")
        yield from fields_in(run(temper, folder, "identify", "--no-such-flag", 2), "an error ")
        for command, arguments in SCENARIOS.items():
            document = run(temper, folder, command, arguments)
            # What the tuner leaves null depends on how far its budget reaches.
            yield from fields_in(document, f"{command} ", with_types=command != "tune")
