"""Makes seeded random calls of every function that the face takes.

Results must match NumPy's and, on a GPU, cuBLAS's. So must the statuses, of invalid calls too.
Arguments: the names of the functions.
"""

import re
import sys
import zlib

import numpy as np
from cuda import LEFT_TO_STAND_IN, STAND_IN, TYPES, Array, call, create, driver, face, must, real

LETTERS = {"S": "f32", "D": "f64", "C": "c32", "Z": "c64", "H": "f16"}
REAL_OF = {"c32": "f32", "c64": "f64"}
COMPUTATIONS = [  # Inputs, output, cublasComputeType_t and scalars.
    ("f32", "f32", 68, "f32"),
    ("bf16", "bf16", 68, "f32"),
    ("f16", "f32", 68, "f32"),
    ("f16", "f16", 64, "f16"),
    ("f64", "f64", 70, "f64"),
    ("c32", "c32", 68, "c32"),
]


def oriented(matrices, op):
    turned = matrices if op == 0 else np.swapaxes(matrices, -1, -2)
    return turned.conj() if op == 2 else turned


class Matrices:
    """A batch by columns, with gaps between its columns and its matrices."""

    def __init__(self, case, kind, rows, cols, op=0, batch=1):
        rows, cols = (rows, cols) if op == 0 else (cols, rows)
        self.rows, self.cols, self.batch, self.op = rows, cols, batch, op
        self.lead = rows + 8
        self.stride = self.lead * (cols + 1)
        self.places = np.arange(batch * self.stride).reshape(batch, cols + 1, self.lead)
        self.places = np.swapaxes(self.places[:, :cols, :rows], 1, 2)
        self.array = case.array(case.numbers(batch * self.stride, kind), kind)

    def values(self):
        return oriented(self.array.values[self.places], self.op)

    def becomes(self, values):
        result = self.array.values.copy()
        result[self.places] = values
        return {self.array: result}

    def pointers(self, case):
        size = self.array.first.itemsize * self.stride
        return case.array([int(self.array) + size * i for i in range(self.batch)], "i64")


class Case:
    """Each method draws one call. It returns the arguments, and what arrays must then hold."""

    def __init__(self, name, seed):
        self.name, self.arrays = name, []
        self.random = np.random.default_rng([zlib.crc32(name.encode()), seed])
        self.on_device = seed % 2 == 1
        self.stream = create(driver, "cuStreamCreate", 1)
        letters = name.removeprefix("cublas").removeprefix("I").upper()
        self.kind = LETTERS.get(
            letters[1] if re.match("(SC|DZ)(NRM2|ASUM)", letters) else letters[0]
        )
        self.error = 0.0  # Beyond rounding in the output's type.

    def pick(self, *options):
        return options[self.random.integers(len(options))]

    def size(self):
        # Without a GPU, each other alignment would cost a compile.
        return int(8 * self.random.integers(3, 6) if STAND_IN else self.random.integers(1, 200))

    def numbers(self, count, kind):
        parts = self.random.uniform(-1, 1, (2, count))
        return parts[0] + 1j * parts[1] if kind[0] == "c" else parts[0]

    def array(self, values, kind, on_host=False):
        self.arrays.append(Array(values, kind, on_host))
        return self.arrays[-1]

    def scalar(self, kind):
        array = self.array(self.numbers(1, kind) + 2, kind, not self.on_device)
        return array, array.values[0]

    def vector(self, size):
        step = 2 if STAND_IN else self.pick(1, 1, 3)
        array = self.array(self.numbers(size * step, self.kind), self.kind)
        return array, step, array.values[::step]

    @staticmethod
    def stepped(array, step, values):
        result = array.values.copy()
        result[::step] = values
        return {array: result}

    def result(self, kind, value):
        array = self.array([7], kind, not self.on_device)
        return array, {array: np.array([value])}

    def level1(self, routine):
        n = self.size()
        (x, x_step, xs), (y, y_step, ys) = self.vector(n), self.vector(n)
        alpha, factor = self.scalar(self.kind)
        magnitudes = abs(xs.real) + abs(xs.imag)
        if routine == "axpy":
            return [n, alpha, x, x_step, y, y_step], self.stepped(y, y_step, factor * xs + ys)
        if routine == "scal":
            return [n, alpha, x, x_step], self.stepped(x, x_step, factor * xs)
        if routine in ("copy", "swap"):
            swapped = self.stepped(x, x_step, ys) if routine == "swap" else {}
            return [n, x, x_step, y, y_step], self.stepped(y, y_step, xs) | swapped
        if routine == "dot":
            result, expected = self.result(
                self.kind, (xs.conj() if "dotc" in self.name else xs) @ ys
            )
            return [n, x, x_step, y, y_step, result], expected
        if routine in ("nrm2", "asum"):
            value = np.linalg.norm(xs) if routine == "nrm2" else magnitudes.sum()
            result, expected = self.result(REAL_OF.get(self.kind, self.kind), value)
        else:
            index = magnitudes.argmax() if routine == "amax" else magnitudes.argmin()
            result, expected = self.result("i64" if "_64" in self.name else "i32", index + 1)
        return [n, x, x_step, result], expected

    def gemv(self):
        op, rows, cols = self.pick(0, 1, 2), self.size(), self.size()
        a = Matrices(self, self.kind, rows, cols, op)
        (x, x_step, xs), (y, y_step, ys) = self.vector(cols), self.vector(rows)
        (alpha, factor), (beta, old) = self.scalar(self.kind), self.scalar(self.kind)
        expected = self.stepped(y, y_step, factor * a.values()[0] @ xs + old * ys)
        return [op, a.rows, a.cols, alpha, a.array, a.lead, x, x_step, beta, y, y_step], expected

    def syrk(self):
        mirror = 2 if "herk" in self.name else 1
        upper, op, n, k = self.pick(0, 1), self.pick(0, mirror), self.size(), self.size()
        a, c = Matrices(self, self.kind, n, k, op), Matrices(self, self.kind, n, n)
        scalars = REAL_OF[self.kind] if mirror == 2 else self.kind
        (alpha, factor), (beta, old) = self.scalar(scalars), self.scalar(scalars)
        new = factor * a.values() @ oriented(a.values(), mirror) + old * c.values()
        if mirror == 2:
            new[0, range(n), range(n)] = new[0].diagonal().real
        kept = np.tri(n, dtype=bool).T if upper else np.tri(n, dtype=bool)
        expected = c.becomes(np.where(kept, new, c.values()))
        return [upper, op, n, k, alpha, a.array, a.lead, beta, c.array, c.lead], expected

    def trsm(self):
        right, upper, op, unit = (
            self.pick(0, 1),
            self.pick(0, 1),
            self.pick(0, 1, 2),
            self.pick(0, 1),
        )
        m, n = self.size(), self.size()
        order = n if right else m
        a, b = Matrices(self, self.kind, order, order), Matrices(self, self.kind, m, n)
        dominant = a.becomes(a.values() / order + 2 * np.eye(order))[a.array]
        a.array = self.array(dominant, self.kind)
        triangle = (np.triu if upper else np.tril)(a.values()[0])
        if unit:
            np.fill_diagonal(triangle, 1)
        inverse, (alpha, factor) = np.linalg.inv(oriented(triangle, op)), self.scalar(self.kind)
        expected = b.becomes(factor * (b.values() @ inverse if right else inverse @ b.values()))
        return [right, upper, op, unit, m, n, alpha, a.array, a.lead, b.array, b.lead], expected

    def factors(self, inputs, output, batch):
        m, n, k = self.size(), self.size(), self.size()
        a = Matrices(self, inputs, m, k, self.pick(0, 1, 2), batch)
        b = Matrices(self, inputs, k, n, self.pick(0, 1, 2), batch)
        return m, n, k, a, b, Matrices(self, output, m, n, batch=batch)

    def gemm(self):
        inputs = output = scalars = self.kind
        tail = []
        if "Gemm" in self.name:
            inputs, output, computation, scalars = self.pick(*COMPUTATIONS)
            tail = [computation, -1]
        elif "SgemmEx" in self.name:
            inputs, output = self.pick(("f32", "f32"), ("f16", "f32"), ("bf16", "bf16"))
        batch = 3 if "Batched" in self.name else 1
        m, n, k, a, b, c = self.factors(inputs, output, batch)
        (alpha, factor), (beta, old) = self.scalar(scalars), self.scalar(scalars)

        def stated(matrices):
            by_pointers = "Batched" in self.name and "Strided" not in self.name
            words = [matrices.pointers(self) if by_pointers else matrices.array]
            words += [TYPES[matrices.array.kind][0]] * ("Ex" in self.name) + [matrices.lead]
            return words + [matrices.stride] * ("Strided" in self.name)

        words = [a.op, b.op, m, n, k, alpha, *stated(a), *stated(b), beta, *stated(c)]
        expected = c.becomes(factor * a.values() @ b.values() + old * c.values())
        return words + [batch] * (batch > 1) + tail, expected

    def describe(self, kind, words, attributes):
        description = create(real, f"cublasLt{kind}Create", *words)
        for name, (value, size) in attributes.items():
            word = np.array([int(value)], f"i{size}")
            must(real, f"cublasLt{kind}SetAttribute", description, name, word.ctypes.data, size)
        return description

    def lt(self):
        inputs, output, computation, scalars = self.pick(*COMPUTATIONS[:2])
        epilogue = 1 if self.on_device else self.pick(1, 2, 4, 6, 32, 36)
        m, n, _, a, b, c = self.factors(inputs, output, self.pick(1, 2))
        d = c if self.on_device else self.pick(c, Matrices(self, output, m, n, batch=c.batch))
        (alpha, factor), (beta, old) = self.scalar(scalars), self.scalar(scalars)
        bias = self.array(self.numbers(m, output), output)
        new = factor * a.values() @ b.values() + old * c.values()
        new = new + bias.values[:, None] if epilogue & 4 else new
        new = np.maximum(new, 0) if epilogue & 2 else new
        if epilogue & 32:
            new = new / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (new + 0.044715 * new**3)))
            self.error = 2.0**-11  # cuBLAS approximates tanh.

        attributes = {2: (self.on_device, 4), 3: (min(a.op, 1), 4), 4: (min(b.op, 1), 4)}
        attributes |= {7: (epilogue, 4)} | ({8: (bias, 8)} if epilogue & 4 else {})
        operation = self.describe("MatmulDesc", [computation, TYPES[scalars][0]], attributes)

        def stated(x):
            shape = [TYPES[x.array.kind][0], x.rows, x.cols, x.lead]
            return [
                x.array,
                self.describe("MatrixLayout", shape, {5: (x.batch, 4), 6: (x.stride, 8)}),
            ]

        words = [operation, alpha, *stated(a), *stated(b), beta, *stated(c), *stated(d)]
        return [*words, 0, 0, 0, self.stream], d.becomes(new)

    def draw(self):
        routine = re.search(
            "axpy|scal_|copy|swap|dot|nrm2|asum|amax|amin|gemv|rk|trsm|emm|Lt", self.name
        )
        methods = {
            "gemv": self.gemv,
            "rk": self.syrk,
            "trsm": self.trsm,
            "emm": self.gemm,
            "Lt": self.lt,
        }
        return methods.get(routine[0], lambda: self.level1(routine[0].rstrip("_")))()

    def check(self, expected, error):
        for array in self.arrays:
            wanted = expected.get(array, array.values)
            roundoff = TYPES[array.kind][1]
            sums = roundoff if array.kind in ("f64", "c64") else 2.0**-24
            allowed = (
                (2 * roundoff + 200 * sums + error) * abs(wanted).max(initial=1) * (roundoff > 0)
            )
            assert abs(array.read() - wanted).max() <= allowed * (array in expected), self.name
            array.reset()


def run(name, seed, handle):
    case = Case(name, seed)
    words, expected = case.draw()
    must(face, "cublasSetStream_v2", handle, case.stream)
    must(real, "cublasSetPointerMode_v2", handle, case.on_device)
    status = call(face, name, handle, *words)
    if STAND_IN:
        # The face leaves these two kinds to cuBLAS.
        has_f16_scalars = any(a.kind == "f16" and a.first.size == 1 for a in case.arrays)
        is_left = case.on_device and (name.startswith("cublasI") or has_f16_scalars)
        assert status == (LEFT_TO_STAND_IN if is_left else 0), name
        case.check({} if is_left else expected, 0)
    else:
        sums_in_f16 = any(a.kind == "f16" and a.first.size == 1 for a in case.arrays)
        error = case.error + 2.0**-6 * sums_in_f16
        case.check(expected if status == 0 else {}, error if case.on_device else 0)
        assert call(real, name, handle, *words) == status, name
        case.check(expected if status == 0 else {}, error)

    sizes = [i for i, word in enumerate(words) if isinstance(word, int) and 0 <= word < 1 << 20]
    if name != "cublasLtMatmul":
        words[case.pick(*sizes[: 1 if len(words) < 8 else 3])] = -1
        status = call(face, name, handle, *words)
        assert status == call(real, name, handle, *words), name


if __name__ == "__main__":
    HANDLE = create(real, "cublasCreate_v2")
    for function in sys.argv[1:]:
        for turn in range(12 if function == "cublasLtMatmul" else 2 if STAND_IN else 4):
            run(function, turn, HANDLE)
