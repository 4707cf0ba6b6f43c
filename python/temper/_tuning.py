"""Which config a problem gets, and the search for a better one."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from . import _command, _native
from ._types import MathMode, require_instance


@dataclass(frozen=True)
class Problem:
    """A call of a routine on column-major operands, as a row of a workload file states it.

    `type` is f16, bf16, f32, f64, c32, c64, i8, or a quantised one such as e4m3 or q4_0.
    `transposes` holds N, T or C for A, then for B.
    `count` is how often the program makes the call. A product of row-major arrays, m x k by k x n,
    is the column-major one with m and n swapped.
    """

    routine: str
    _: KW_ONLY
    m: int = 0
    n: int = 0
    k: int = 0
    batch: int = 1
    type: str = "f32"
    out_type: str | None = None
    transposes: str = ""
    math_mode: MathMode = "standard"
    count: int = 0


@dataclass(frozen=True)
class Summary:
    """How many configs `tune` tried, and the geometric mean of what they gained."""

    trials: int
    speedup: float


def explain(problem: Problem, *, device: str | None = None) -> dict[str, Any]:
    """Say which config the problem gets, and why, as `temper explain --json` does.

    The result holds `level`, `family`, `parameters` and `refused`, among others. It comes from
    another process, which knows nothing of `Database.set_override`.
    """
    require_instance(problem, Problem)
    if len(problem.transposes) > 2:
        raise ValueError(f"transposes is {problem.transposes!r}; give at most two of N, T and C")
    flags = {
        "-m": problem.m or None,
        "-n": problem.n or None,
        "-k": problem.k or None,
        "--batch": None if problem.batch == 1 else problem.batch,
        "--type": problem.type,
        "--out-type": problem.out_type,
        "--mode": None if problem.math_mode == "standard" else problem.math_mode,
        "--trans-a": problem.transposes[:1] or None,
        "--trans-b": problem.transposes[1:] or None,
    }
    words = [
        word for flag, value in flags.items() if value is not None for word in (flag, str(value))
    ]
    return _command.ask("explain", problem.routine, *words, device=device)


def tune(
    problems: Problem | Iterable[Problem], budget_seconds: float, *, device: str | None = None
) -> Summary:
    """Search for the best configs of the problems, until the budget is spent.

    Each trial is stored in the user's database, and later calls use the results.
    """
    return Summary(*_native.tune(_listed(problems), budget_seconds, device))


def warm(problems: Problem | Iterable[Problem], *, device: str | None = None) -> None:
    """Compile and check the kernels of the problems, so that their first calls need not.

    They are compiled in parallel, and stay in the cache for later processes too.
    """
    _native.warm(_listed(problems), device)


def _listed(problems: Problem | Iterable[Problem]) -> list[Problem]:
    listed = [problems] if isinstance(problems, Problem | str) else list(problems)
    for problem in listed:
        require_instance(problem, Problem)
    return listed
