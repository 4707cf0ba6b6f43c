"""The tuning database, for kernels of your own."""

import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from . import _native
from ._types import require_instance

# In the order of temper_outcome, after TEMPER_OUTCOME_TIMED, and of temper_level.
_FAILURES = ("refused", "build", "launch", "wrong_answer", "hang", "crash", "lost_context")
_LEVELS = (
    "override",
    "device",
    "architecture",
    "neighbour",
    "vendor",
    "type",
    "global",
    "estimate",
)


@dataclass(frozen=True)
class Task:
    """What a kernel is asked to do.

    Times compare only within one `kernel`, `type`, `out_type`, `mode` and `variant`, which are any
    strings. Raise `version` when a change to the kernel outdates its times.
    """

    kernel: str
    extents: Mapping[str, int] = field(default_factory=dict)
    _: KW_ONLY
    type: str = ""
    out_type: str = ""
    mode: str = ""
    variant: str = ""
    alignment: int = 0
    version: int = 1


@dataclass(frozen=True)
class Config:
    """One way to run a task. `family` tells apart programs that compete for it."""

    parameters: Mapping[str, int]
    family: str = ""


@dataclass(frozen=True)
class Candidate:
    """A config, and the level of the look-up that gave it, such as "device" or "vendor"."""

    config: Config
    level: str


class Database:
    """The records in `folder`, as they apply to one device.

    Without a folder, it is the database that Temper's own routines use.
    """

    def __init__(
        self, folder: str | os.PathLike[str] | None = None, *, device: str | None = None
    ) -> None:
        self._records = _native.Database("" if folder is None else os.fspath(folder), device)

    def store(self, task: Task, config: Config, seconds: float, *, method: str = "") -> None:
        """Keep a time. `method` says how it was taken."""
        require_instance(task, Task)
        require_instance(config, Config)
        self._records.store_time(task, config, seconds, method)

    def store_failure(self, task: Task, config: Config, failure: str) -> None:
        """Keep a failure: refused, build, launch, wrong_answer, hang, crash or lost_context."""
        require_instance(task, Task)
        require_instance(config, Config)
        if failure not in _FAILURES:
            raise ValueError(f"failure is {failure!r}; it must be one of {', '.join(_FAILURES)}")
        self._records.store_failure(task, config, 1 + _FAILURES.index(failure))

    def look_up(self, task: Task, *, top: int = 5) -> list[Candidate]:
        """Return at most `top` configs, best first; none if nothing is known of the kernel."""
        require_instance(task, Task)
        if top < 0:
            raise ValueError(f"top is {top}; it cannot be negative")
        return [
            Candidate(Config(parameters, family), _LEVELS[level])
            for parameters, family, level in self._records.look_up(task, top)
        ]

    def set_override(self, task: Task, config: Config) -> None:
        """Put the config first. Whatever the task leaves out matches anything."""
        require_instance(task, Task)
        require_instance(config, Config)
        self._records.set_override(task, config)

    def clear_overrides(self, kernel: str) -> None:
        """Undo `set_override` for this kernel."""
        self._records.clear_overrides(kernel)
