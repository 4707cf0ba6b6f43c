import os
import subprocess
import sys

import pytest

from libraries import LIBRARIES


@pytest.fixture(scope="session", autouse=True)
def _own_database(tmp_path_factory):
    os.environ["TEMPER_DB_DIR"] = str(tmp_path_factory.mktemp("db"))


@pytest.fixture(params=LIBRARIES)
def library(request):
    return LIBRARIES[request.param]()


@pytest.fixture(params=["pyopencl", "torch_cuda", "cupy"])
def device_library(request):
    return LIBRARIES[request.param]()


@pytest.fixture
def run_python():
    """Runs a program in a process of its own, and gives what it printed."""

    def run(program, **variables):
        return subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | variables, text=True, timeout=120
        )

    return run
