"""The installed package as a whole."""

import importlib.metadata
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import temper

COMMAND = Path(sys.executable).with_name("temper")


def test_the_version_is_the_distributions():
    assert temper.__version__ == importlib.metadata.version("temper-blas")


def test_every_routine_of_the_c_interface_is_there_with_a_docstring():
    header = (Path(__file__).parents[2] / "include/temper/temper.h").read_text()
    routines = re.findall(r"temper_(\w+)\(temper_queue\* queue,[^;]*temper_options", header)
    assert "gemm" in routines
    assert set(routines) <= set(temper.__all__)
    assert all(getattr(temper, name).__doc__ for name in temper.__all__)
    assert {"py.typed", "_native.pyi"} <= {f.name for f in Path(temper.__file__).parent.iterdir()}


def test_devices_are_the_commands():
    listed = json.loads(subprocess.check_output([COMMAND, "devices", "--json"]))["devices"]
    assert listed
    assert [(device.id, device.name, device.type) for device in temper.devices()] == [
        (device["id"], device["name"], device["type"]) for device in listed
    ]


def test_host_arrays_go_to_the_device_that_is_named():
    x = np.array([3, 4], np.float32)
    assert temper.nrm2(x, device=temper.devices()[-1].id) == 5
    with pytest.raises(temper.Error, match="no device matches 'abacus'"):
        temper.nrm2(x, device="abacus")


def test_run_puts_both_stand_ins_in_place():
    program = """if True:
        from ctypes import CDLL, byref, c_float, c_int
        CDLL("libclblast.so").CLBlastClearCache()
        x = (c_float * 2)(1, 2)
        CDLL("libblas.so.3").sscal_(byref(c_int(2)), byref(c_float(3)), x, byref(c_int(1)))
        print(*x, open("/proc/self/maps").read())
    """
    printed = subprocess.check_output([COMMAND, "run", "--", sys.executable, "-c", program])
    assert printed.startswith(b"3.0 6.0 ")
    faces = Path(temper.__file__).resolve().parent / "lib/temper"
    assert bytes(faces / "blas/libblas.so.3") in printed
    assert bytes(faces / "clblast/libclblast.so") in printed


def test_without_a_device_the_error_says_what_to_install(run_python, tmp_path):
    program = """if True:
        import numpy, temper
        try:
            temper.nrm2(numpy.ones(2))
        except temper.Error as error:
            print(temper.devices(), error)
    """
    printed = run_python(program, OCL_ICD_VENDORS=str(tmp_path), CUDA_VISIBLE_DEVICES="")
    assert printed.startswith("[] no OpenCL or CUDA device was found; install")
