"""Word vectors, distilled from a sentence encoder so that nothing but a table is needed to serve them."""

from collections.abc import Callable, Mapping, Sequence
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

    def run(ids: Array) -> Array:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, inputs)[0]

    return _in_batches([found.ids for found in map(tokenizer.compile().encode, texts)], run)


def encode_with(name: str, texts: Sequence[str]) -> Array:
    """As `encode`, by any sentence encoder that `transformers` loads and whose vector is its tokens' mean."""
    torch, transformers = import_module("torch"), import_module("transformers")
    model = transformers.AutoModel.from_pretrained(name).eval()
    pieces = transformers.AutoTokenizer.from_pretrained(name)([*texts])["input_ids"]
    with torch.inference_mode(), torch.autocast("cpu"):
        return _in_batches(pieces, lambda ids: model(torch.from_numpy(ids))[0].float().numpy())


def _in_batches(pieces: Sequence[Sequence[int]], run: Callable[[Array], Array]) -> Array:
    """The mean of what `run` gives each text's word pieces. Texts of one length need no padding."""
    lengths, found = np.array([*map(len, pieces)]), dict[int, Array]()
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, -(-len(rows) // _BATCH)):
            found.update(zip(batch, run(np.array([pieces[row] for row in batch])).mean(axis=1), strict=True))
    return normalised(np.array([found[row] for row in range(len(pieces))]))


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
