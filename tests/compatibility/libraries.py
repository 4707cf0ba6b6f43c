"""What the shared libraries export."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

LIBRARIES = ("libtemper.so", "temper/blas/libblas.so", "temper/clblast/libclblast.so")


def symbols_of(library: Path) -> Iterator[str]:
    """Each under the name that programs load, and with its version. Data also have a size."""
    text = subprocess.check_output(["readelf", "-W", "--dynamic", "--dyn-syms", library], text=True)
    (soname,) = re.findall(r"\(SONAME\).*\[(.+)\]", text)
    for size, kind, name in re.findall(r"(\d+) (FUNC|OBJECT) +\w+ +\w+ +\d+ (\S+)", text):
        yield f"{soname} {name}" + (f" of {size} bytes" if kind == "OBJECT" else "")


def symbols(folder: Path) -> Iterator[str]:
    for library in LIBRARIES:
        yield from symbols_of(folder / library)
