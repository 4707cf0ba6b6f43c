"""The cuBLAS face under `temper run`: on the GPU if TEMPER_TEST_CUBLAS names the real library, and
else on stand-ins."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BUILD = Path(os.environ.get("TEMPER_TEST_BUILD", HERE.parent.parent / "build/test"))
STAND_INS = BUILD / "tests/cublas"
HAS_GPU = "TEMPER_TEST_CUBLAS" in os.environ
on_stand_ins = pytest.mark.skipif(HAS_GPU, reason="It needs the stand-ins.")

# NumPy gives the reference results, so its own calls must not reach Temper.
WITH_NUMPYS_OWN_BLAS = [
    "sh",
    "-c",
    'LD_PRELOAD=$(echo "$LD_PRELOAD" | sed "s/[^:]*libtemper_blas_preload.so//") exec "$@"',
    "sh",
]

PRODUCT = """
import os, time
from cuda import *
handle = create(real, "cublasCreate_v2")
one, a, c = Array([1], "f32", True), *(Array(np.ones(512 * 512), "f32") for _ in "ac")
def is_served(n=512, alpha=one):
    status = call(face, "cublasSgemm_v2", handle, 0, 0, n, n, n, alpha, a, n, a, n, one, c, n)
    assert status in (0, LEFT_TO_STAND_IN)
    return status == 0
def is_ever_served(tries=60000):
    return any(is_served() or time.sleep(0.001) for _ in range(tries))
"""


def report(*program, computes=False, **variables):
    if not HAS_GPU:
        variables = {
            "TEMPER_TEST_CUBLAS": STAND_INS / "libcublas.so.13",
            "STAND_IN_GPU_NAME": "NVIDIA H200",
            "LD_LIBRARY_PATH": BUILD / "tests/faults/drivers",
            "LD_PRELOAD": STAND_INS / "libcuda_on_opencl.so" if computes else "",
        } | variables
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = [BUILD / "bin/temper", "run", "--json", "--", *WITH_NUMPYS_OWN_BLAS, *program]
    done = subprocess.run(command, env=environment, cwd=HERE, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


@pytest.fixture
def run(tmp_path):
    """Runs code beside PRODUCT, with an empty cache, on a driver whose kernels do nothing."""

    def places(code, **variables):
        rows = report(sys.executable, "-c", PRODUCT + code, TEMPER_CACHE_DIR=tmp_path, **variables)
        return {row["place"] for row in rows["rows"]}

    return places


def functions():
    library = BUILD / "lib/temper/cublas/libtemper_cublas_preload.so"
    command = ["nm", "--dynamic", "--defined-only", "--just-symbols", library]
    names = subprocess.check_output(command, text=True).split()
    return [name for name in names if not re.match("cublas(Set|Destroy)", name)]


@pytest.mark.parametrize(
    "part",
    [
        "axpy|scal|copy|swap",
        "dot|nrm2|asum|ama?[xi]",
        "gemv|rk",
        "trsm",
        "[SDH]gemm",
        "[CZ]gemm",
        "Gemm",
        "Lt",
    ],
)
def test_random_calls_are_served_and_right(part):
    names = [name for name in functions() if re.search(part, name)]
    if not HAS_GPU:
        # Each type costs compiles, and the forms with 64-bit sizes share all their code.
        names = [name for name in names if re.match("cublas(I?[sSzZ]|Dz|H|G|Lt)", name)]
    found = report(
        sys.executable, "random_calls.py", *names, computes=True, TEMPER_OFFLOAD="always"
    )
    assert {row["function"] for row in found["rows"] if row["place"] != "cublas"} == set(names)


@on_stand_ins
def test_cublas_serves_while_the_kernel_compiles(run, tmp_path):
    hold = tmp_path / "hold"
    hold.touch()
    code = f"assert not is_ever_served(20); os.remove('{hold}'); assert is_ever_served()"
    assert run(code, STAND_IN_BUSY_FILE=hold) == {"cublas", "cuda:0"}


@on_stand_ins
def test_exit_does_not_wait_for_a_compile(run, tmp_path):
    hold = tmp_path / "hold"
    hold.touch()
    code = "import signal; signal.alarm(30); assert not is_ever_served(20)"
    assert run(code, STAND_IN_BUSY_FILE=hold) == {"cublas"}


@on_stand_ins
def test_one_side_serves_throughout_where_bits_must_repeat(run):
    code = "assert all(is_served() and not is_served(8) for _ in range(5))"
    assert run(code, CUBLAS_WORKSPACE_CONFIG=":4096:8") == {"cublas", "cuda:0"}


@on_stand_ins
@pytest.mark.parametrize(
    ("code", "variables"),
    [
        ("", {"STAND_IN_GPU_NAME": "NVIDIA H20"}),
        ("", {"TEMPER_OFFLOAD": "never"}),
        ("", {"NVIDIA_TF32_OVERRIDE": 1}),
        ("", {"STAND_IN_ARCHITECTURE": 99}),  # No NVRTC compiles for it.
        ("must(real, 'cublasSetMathMode', handle, 2)", {}),
        ("must(real, 'cublasSetMathMode', handle, 3)", {}),
        ("must(real, 'cublasSetSmCountTarget', handle, 60)", {}),
        ("c = a", {}),
    ],
)
def test_cublas_serves_where_temper_is_not_known_to_win_or_cannot(run, code, variables):
    code += "\nassert not is_served() and not is_served()"
    assert run(code, CUBLAS_WORKSPACE_CONFIG=":4096:8", **variables) == {"cublas"}


@on_stand_ins
def test_each_library_gets_the_release_that_it_is_linked_to():
    code = "; ".join(
        f"assert CDLL('{STAND_INS}/libcublas_client_{major}.so').scale_nothing() == {1000 + major}"
        for major in (12, 13, 12)
    )
    rows = report(sys.executable, "-c", "from ctypes import CDLL; " + code)["rows"]
    assert rows == [{"place": "cublas", "function": "cublasSscal_v2", "calls": 3}]


def test_the_report_says_why_a_program_was_not_reached():
    assert "loaded libcublas.so" in report(sys.executable, "-c", "import cuda")["unreached"]
    assert "no call of a shared cuBLAS" in report("true")["unreached"]
