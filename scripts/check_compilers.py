#!/usr/bin/env python3
"""Compiles the kernels that Temper picks untuned for a GPU, with that vendor's own compiler.

It fails if a kernel spills, if a 16-bit product leaves a matrix unit unused, or if too little of
the large f32 product's loop is multiply-adds. docs/vendors.md says where to get the compilers.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

AMD = "AMD Accelerated Parallel Processing"
INTEL = "Intel(R) OpenCL Graphics"
TYPES = ["f32", "f16", "bf16", "f64", "c32", "c64", "i8"]
LARGE = "gemm -m 4096 -n 4096 -k 4096"
# One of each kind of kernel, and each way in which a product's tiles differ.
PROBLEMS = [
    f"{LARGE} --trans-a t",
    f"{LARGE} --trans-b t",
    "gemm -m 1001 -n 777 -k 333",
    "gemm -m 4096 -n 16 -k 4096 --trans-a t",
    "gemm -m 48 -n 40 -k 100000",
    "gemm -m 24 -n 24 -k 24 --batch 5000",
    "syrk -n 2000 -k 600",
    "syr2k -n 300 -k 200",
    "trsm -m 60 -n 3000",
    "trmm -m 60 -n 3000",
    "trsv -n 3000",
    "getf2 -m 250 -n 32",
    "getf2 -m 9000 -n 32",
    "geqr2 -m 250 -n 32",
    "geqr2 -m 9000 -n 32",
    "potf2 -m 3000 -n 64",
    "laswp -m 3000 -n 3000 -k 256",
    "tpsv -n 3000",
    "tbsv -n 9000 -k 40",
    "gemv -m 4096 -n 4096",
    "gemv -m 4096 -n 4096 --trans-a t",
    "gemv -m 50 -n 30",
    "symv -n 3001",
    "hemv -n 3001",
    "tpmv -n 3000",
    "gbmv -m 9000 -n 9000 -k 40",
    "ger -m 3000 -n 3000",
    "spr2 -n 3000",
    "omatcopy -m 3001 -n 3000 --trans-a t",
    "im2col -m 56 -n 56 -k 16",
    "col2im -m 56 -n 56 -k 16",
    "axpy -n 4000000",
    "rot -n 4000000",
    "dot -n 4000000",
    "nrm2 -n 4000000",
    "iamax -n 4000000",
    "softmax -m 4096 -n 3000",
    "rotg",
    "rotmg",
]
QUANTIZED = [
    f"gemm -m 4096 -n {tokens} -k 4096 --trans-a t --type {name} --out-type {result}"
    for name in ("q8_0", "q4_0", "q4_k", "mxfp4", "e4m3")
    for tokens, result in ((1, "f32"), (8, "bf16"), (96, "bf16"), (4096, "f16"), (4096, "f32"))
]


@dataclass(frozen=True)
class Gpu:
    platform: str
    name: str
    has_matrix_unit: bool = False
    least_share: float = 0  # Of multiply-adds in the large f32 product's loop.


INTEL_GPUS = {
    "tgllp": Gpu(INTEL, "Intel(R) Iris(R) Xe Graphics", least_share=0.72),
    "dg2": Gpu(INTEL, "Intel(R) Arc(TM) A770 Graphics", has_matrix_unit=True, least_share=0.72),
    "bmg": Gpu(INTEL, "Intel(R) Arc(TM) B580 Graphics", has_matrix_unit=True, least_share=0.72),
}


def gpu_of(target: str) -> Gpu:
    if target in INTEL_GPUS:
        return INTEL_GPUS[target]
    has_matrix_unit = re.fullmatch(r"gfx(90[8a]|9[45].|1[12]..)", target) is not None
    return Gpu(AMD, target, has_matrix_unit, 0.85 if target in ("gfx906", "gfx1030") else 0)


@dataclass(frozen=True)
class Kernel:
    target: str
    problem: str
    source: str


def kernels_of(temper: str, target: str, problems: list[str]) -> Iterator[Kernel]:
    gpu = gpu_of(target)
    sources = set()
    for problem in problems:
        command = [temper, "explain", *problem.split(), "--source", "--json"]
        command += ["--platform", gpu.platform, "--name", gpu.name]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            # Not every routine has every type, nor every GPU f64.
            if re.search(r"the input is|double precision", done.stdout + done.stderr):
                continue
            sys.exit(f"{problem}: {done.stdout}{done.stderr}")
        for launch in json.loads(done.stdout)["launches"]:
            if launch["source"] not in sources:
                sources.add(launch["source"])
                yield Kernel(target, problem, launch["source"])


def assembly_of(kernel: Kernel, compiler: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernel.cl")
        source.write_text(kernel.source)
        if kernel.target in INTEL_GPUS:
            options = ["compile", "-q", "-device", kernel.target, "-out_dir", folder, "-file"]
        else:
            # As Temper asks of the driver.
            standard = "CL1.2" if "#define SUB_GROUP_SIZE 0" in kernel.source else "CL2.0"
            options = ["-w", "-O3", "-S", f"-cl-std={standard}", "--target=amdgcn-amd-amdhsa"]
            options += [f"-mcpu={kernel.target}", "-o", f"{folder}/kernel.asm"]
        dumps = {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": folder}
        subprocess.run([*compiler, *options, source], env=os.environ | dumps, check=True)
        # Intel's compiler may try again with fewer registers in use, and keeps the last.
        return max(Path(folder).glob("*.asm"), key=os.path.getmtime).read_text()


def multiply_add_share(assembly: str) -> float:
    """In the longest of the loops that have the most multiply-adds."""
    lines = [re.sub(r"^\s*\([^)]*\)|(;|//).*", "", line).split() for line in assembly.split("\n")]
    labels = {words[0][:-1]: at for at, words in enumerate(lines) if words and words[0][-1] == ":"}
    loops = []
    for end, words in enumerate(lines):
        if not words or not re.match(r"s_c?branch|jmpi|goto|while", words[0]):
            continue
        start = min(labels.get(word, end) for word in words)
        body = [each[0] for each in lines[start : end + 1] if each and each[0][-1] != ":"]
        count = sum(re.match(r"mad$|v_fmac?_f32|v_mac_f32", name) is not None for name in body)
        loops.append((count, len(body)))
    count, length = max(loops)
    return count / length


def faults_of(kernel: Kernel, compiler: list[str]) -> list[str]:
    assembly = assembly_of(kernel, compiler)
    gpu = gpu_of(kernel.target)
    faults = []
    spill = re.search(r"(ScratchSize:|spill size|private memory size) (\d+)", assembly)
    if spill and spill[2] != "0":
        faults.append(spill[0])
    if kernel.problem.startswith(LARGE) and "KERNEL gemm_sum_splits" not in kernel.source:
        uses_unit = re.search(r"v_wmma|v_mfma|dpas\.", assembly)
        if kernel.problem.endswith("16") and gpu.has_matrix_unit and not uses_unit:
            faults.append("no matrix instruction")
        if kernel.problem.endswith(" --type f32") and gpu.least_share > 0:
            share = multiply_add_share(assembly)
            print(f"{kernel.target}, {kernel.problem}: {share:.1%} multiply-adds")
            if share < gpu.least_share:
                faults.append(f"fewer than {gpu.least_share:.0%} multiply-adds")
    return [f"{kernel.target}, {kernel.problem}: {fault}" for fault in faults]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+", help="such as gfx1100, or tgllp, dg2 and bmg")
    parser.add_argument("--compiler", required=True, help="clang with its options, or ocloc")
    parser.add_argument("--temper", default="build/test/bin/temper")
    parser.add_argument("--sample", type=int, default=1, help="each target takes 1 in so many")
    arguments = parser.parse_args()

    others = [f"{problem} --type {name}" for name in TYPES for problem in PROBLEMS] + QUANTIZED
    kernels: list[Kernel] = []
    for turn, target in enumerate(arguments.targets):
        problems = [f"{LARGE} --type {name}" for name in TYPES]
        problems += others[turn % arguments.sample :: arguments.sample]
        kernels += kernels_of(arguments.temper, target, problems)
    compiler = shlex.split(arguments.compiler)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = pool.map(lambda kernel: faults_of(kernel, compiler), kernels)
        faults = [fault for own in found for fault in own]
    print("\n".join([*faults, f"{len(kernels)} kernels, {len(faults)} faults"]))
    return 1 if faults or not kernels else 0


if __name__ == "__main__":
    sys.exit(main())
