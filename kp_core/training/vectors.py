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

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MOST_WORDS = 2**16 - 1
_BATCH_PIECES = 2048


def encode(texts: Sequence[str]) -> Array:
    """`encode_with` the encoder that teaches the English word vectors."""
    return encode_with(ENCODER, texts)


def encode_with(name: str, texts: Sequence[str]) -> Array:
    """float32 [texts, width]: each text's unit vector by a sentence encoder, which is downloaded."""
    torch, transformers = import_module("torch"), import_module("transformers")
    model = transformers.AutoModel.from_pretrained(name).eval()
    pieces = transformers.AutoTokenizer.from_pretrained(name)([*texts], truncation=True)["input_ids"]
    lengths, vectors = (
        np.array([*map(len, pieces)]),
        np.empty((len(texts), model.config.hidden_size), np.float32),
    )
    with torch.inference_mode(), torch.autocast("cpu"):
        for length in np.unique(lengths):  # Texts of one length need no padding.
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, -(-len(rows) * length // _BATCH_PIECES)):
                vectors[batch] = (
                    model(torch.tensor([pieces[row] for row in batch]))[0].float().mean(1).numpy()
                )
    return normalised(vectors)


def add_vectors(draft: Draft, encoded: Mapping[str, Array]) -> tuple[Array, list[str]]:
    """Give the commonest encoded words a row of the table, and return it with them. Plurals share a row."""
    known = (text for text in encoded if draft.get(text).traits & (KNOWN | FUNCTION) == KNOWN)
    words = [text for text in known if not draft.get(text).singular and len(text) > 1][:MOST_WORDS]
    for row, text in enumerate(words, 1):
        draft.words[text].vector = row
    share_with_plurals(draft)
    return _compress(np.array([encoded[text] for text in words])), words


def _compress(encoded: Array) -> Array:
    """The table that ranking takes: a row of zeros, then each centred vector's first principal components."""
    centred = (encoded - encoded.mean(axis=0)).astype(np.float64)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :DIMENSIONS]
    table = np.round(UNIT * normalised(centred @ (axes * np.sign(axes[0]))))
    return frozen(np.vstack([np.zeros(DIMENSIONS), table]).astype(np.int8))


def normalised(vectors: Array) -> Array:
    """Each row with a length of 1."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
