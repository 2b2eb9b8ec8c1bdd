"""Word vectors, distilled from a sentence encoder so that nothing but a table is needed to serve them."""

from collections.abc import Mapping, Sequence
from importlib import import_module

import numpy as np

from kp_core.analysis.lexicon import FUNCTION, KNOWN
from kp_core.compiled import Array
from kp_core.ranking.meaning import DIMENSIONS, UNIT
from kp_core.tables import frozen
from kp_core.training.draft import Draft
from kp_core.training.vocabulary import share_with_plurals

ENCODER = "Xenova/all-MiniLM-L6-v2"
"""The ONNX export of sentence-transformers/all-MiniLM-L6-v2."""
MOST_WORDS = 2**16 - 1
_BATCH = 256


def encode(texts: Sequence[str]) -> Array:
    """float32 [texts, 384]: the encoder's vector of each text, of length 1. Downloads the encoder."""
    download = import_module("huggingface_hub").hf_hub_download
    tokenizer = import_module("tokenizers").Tokenizer.from_file(download(ENCODER, "tokenizer.json"))
    session = import_module("onnxruntime").InferenceSession(download(ENCODER, "onnx/model.onnx"))
    tokenizer.padding = None
    pieces = [found.ids for found in map(tokenizer.compile().encode, texts)]
    lengths, vectors = np.array([*map(len, pieces)]), np.empty((len(texts), 384), np.float32)
    for length in np.unique(lengths):  # Texts of one length need no padding.
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, -(-len(rows) // _BATCH)):
            ids = np.array([pieces[row] for row in batch])
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    return _normalised(vectors)


def add_vectors(draft: Draft, encoded: Mapping[str, Array]) -> Array:
    """Give the commonest words that are encoded a row of the table, which is returned. Plurals share one."""
    known = (text for text in encoded if draft.get(text).traits & (KNOWN | FUNCTION) == KNOWN)
    words = [text for text in known if not draft.get(text).singular and len(text) > 1][:MOST_WORDS]
    for row, text in enumerate(words, 1):
        draft.words[text].vector = row
    share_with_plurals(draft)
    return _compress(np.array([encoded[text] for text in words]))


def _compress(encoded: Array) -> Array:
    """The table that ranking takes: a row of zeros, then each centred vector's first principal components."""
    centred = (encoded - encoded.mean(axis=0)).astype(np.float64)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :DIMENSIONS]
    table = np.round(UNIT * _normalised(centred @ (axes * np.sign(axes[0]))))
    return frozen(np.vstack([np.zeros(DIMENSIONS), table]).astype(np.int8))


def _normalised(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
