"""A Gaussian kernel as explicit features, so that kernel models take time linear in their rows."""

import numpy as np

_BLOCK_ROWS = 2048


def row_blocks(count: int) -> list[slice]:
    """Runs of rows whose kernel values fit in the processor's cache."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, count, _BLOCK_ROWS)]


def squared_distances(rows: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    distances = rows @ (-2 * landmarks.T)
    distances += np.square(rows).sum(axis=1)[:, None]
    distances += np.square(landmarks).sum(axis=1)
    return np.maximum(distances, 0, out=distances)


def gaussian_kernel(rows: np.ndarray, landmarks: np.ndarray, gamma: float) -> np.ndarray:
    exponents = squared_distances(rows, landmarks)
    exponents *= -gamma
    return np.exp(exponents, out=exponents)


def pick_landmarks(rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    return rows[np.random.default_rng(seed).permutation(len(rows))[:count]]


def whitening(landmark_kernel: np.ndarray, cutoff: float = 1e-9) -> np.ndarray:
    """The matrix M for which k(x, landmarks) M are features whose inner products approximate the kernel."""
    energy, axes = np.linalg.eigh(landmark_kernel)
    real = energy > cutoff * energy.max()
    return axes[:, real] / np.sqrt(energy[real])
