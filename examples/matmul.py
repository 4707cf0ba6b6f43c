"""Multiplies and solves on the best device. The same calls take a GPU library's arrays."""

import numpy as np

import temper

a = np.array([[2, 0], [1, 2]], np.float32)
b = np.array([[1, 2], [3, 4]], np.float32)

product = temper.matmul(a, b)
print(product.tolist())  # Prints [[2.0, 4.0], [7.0, 10.0]]

temper.trsm(1, temper.lower_triangular(a), product)
print(product.tolist())  # Prints [[1.0, 2.0], [3.0, 4.0]]
