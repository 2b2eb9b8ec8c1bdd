"""Vectors of length one, whose dot product is their cosine. Zeros stand for an unknown meaning."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import kp_core

Vectors = NDArray[np.float32]
"""One vector, or a row for each."""


def unit(vectors: NDArray[np.int8] | Vectors) -> Vectors:
    floats = vectors.astype(np.float32)
    lengths = np.sqrt((floats * floats).sum(axis=-1, keepdims=True))
    floats /= np.maximum(lengths, 1e-9)
    return floats


def vectors_of(texts: Sequence[str], extractor: "kp_core.Extractor") -> Vectors:
    return unit(extractor.vectors(texts))
