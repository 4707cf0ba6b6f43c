"""The `temper` command that the package carries."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

from ._native import Error

_PROGRAM = Path(__file__).parent / "bin" / "temper"
_BAD_USAGE = 2


def main() -> NoReturn:
    """Become the command."""
    # Python ignores these, and programs under `temper run` would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(_PROGRAM, ["temper", *sys.argv[1:]])


def ask(subcommand: str, *arguments: str, device: str | None) -> dict[str, Any]:
    """Run a subcommand, and return its JSON."""
    if not isinstance(device, str | None):
        raise TypeError(f"device is {device!r}; it must be a string, such as 'cuda:0'")
    # With --device, the command would report a missing device as bad usage.
    environment = os.environ | {"TEMPER_DEVICE": device} if device else None
    finished = subprocess.run(
        [_PROGRAM, subcommand, "--json", *arguments],
        stdout=subprocess.PIPE,
        env=environment,
        check=False,
    )
    try:
        answer: dict[str, Any] = json.loads(finished.stdout)
    except ValueError:
        raise Error(f"temper {subcommand} ended with status {finished.returncode}") from None
    if finished.returncode != 0:
        raise (ValueError if finished.returncode == _BAD_USAGE else Error)(answer["error"])
    return answer
