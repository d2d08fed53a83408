"""Linear algebra on many small matrices at once, since LAPACK is slow to start on each."""

import numpy as np


def determinant(matrices: np.ndarray) -> np.ndarray:
    """Take matrices (n, d, d), and expand the smallest by cofactors."""
    size = matrices.shape[-1]
    if size == 1:
        return matrices[:, 0, 0]
    if size == 2:
        return matrices[:, 0, 0] * matrices[:, 1, 1] - matrices[:, 0, 1] * matrices[:, 1, 0]
    return np.linalg.det(matrices)


def gram_schmidt(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Factor n matrices, given as (columns, rows, n), into QR.

    Returns Q in the same layout, R⁻¹ as (rows, columns, n), and ln det R. That keeps the digits
    which forming AᵀA would square away. A column that adds no direction gives NaN in Q and R⁻¹.
    """
    basis = columns.copy()
    inverse = np.eye(len(columns))[:, :, None].repeat(columns.shape[-1], axis=2)
    log_volume = np.zeros(columns.shape[-1])
    for j, column in enumerate(basis):
        for i in range(j):
            overlap = np.einsum("kn,kn->n", basis[i], column)
            column -= overlap * basis[i]
            inverse[:, j] -= overlap * inverse[:, i]
        length = np.sqrt(np.einsum("kn,kn->n", column, column))
        column /= length
        inverse[:, j] /= length
        log_volume += np.fmax(np.log(length), -np.inf)
    return basis, inverse, log_volume
