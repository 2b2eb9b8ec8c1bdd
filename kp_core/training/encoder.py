"""The multilingual sentence encoder that teaches word vectors (Reimers and Gurevych 2020).

It is a small BERT, and numpy runs it: PyTorch would add gigabytes to each installation for this one task.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from kp_core.compiled import Array
from kp_core.errors import ModelError

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LANGUAGES = frozenset(
    """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb
    nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh""".split()  # noqa: SIM905
)
"""Those that it was trained on."""
WIDTH = 384
_LAYERS = _HEADS = 12
_BATCH = 128


class Encoder:
    """Downloads the encoder, or finds it in Hugging Face's cache. Raises ModelError if it cannot."""

    def __init__(self) -> None:
        try:
            files = [hf_hub_download(NAME, name) for name in ("tokenizer.json", "model.safetensors")]
        except OSError as error:
            raise ModelError(
                f"The multilingual encoder could not be downloaded. Run: hf download {NAME}"
            ) from error
        self._tokenizer, self._weights = Tokenizer.from_file(files[0]), load_file(files[1])
        self._tokenizer.no_padding()

    def encode(self, texts: Sequence[str]) -> Array:
        """float32 [texts, WIDTH]: the vector of each short text, of length 1."""
        pieces = [self._tokenizer.encode(text).ids for text in texts]
        lengths, vectors = np.array([*map(len, pieces)]), np.empty((len(texts), WIDTH), np.float32)
        for length in np.unique(lengths):  # Texts of one length need no padding.
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, -(-len(rows) // _BATCH)):
                vectors[batch] = self._forward(np.array([pieces[row] for row in batch]))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _forward(self, ids: Array) -> Array:
        """The mean of the last layer's states, for texts of one length (Devlin et al. 2019)."""
        words, positions, types = (
            self._weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        states = (words[ids] + positions[: ids.shape[1]] + types[0]).reshape(-1, WIDTH)
        states = self._normalise(states, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            attended = self._attend(states, len(ids), f"{layer}.attention.self")
            states += self._linear(attended, f"{layer}.attention.output.dense")
            states = self._normalise(states, f"{layer}.attention.output")
            inner = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._normalise(states + self._linear(inner, f"{layer}.output.dense"), f"{layer}.output")
        return states.reshape(*ids.shape, WIDTH).mean(axis=1)

    def _attend(self, states: Array, texts: int, name: str) -> Array:
        queries, keys, values = (
            self._linear(states, f"{name}.{part}").reshape(texts, -1, _HEADS, WIDTH // _HEADS).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(2, 3) / (WIDTH // _HEADS) ** 0.5
        weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return (weights / weights.sum(axis=-1, keepdims=True) @ values).swapaxes(1, 2).reshape(-1, WIDTH)

    def _linear(self, states: Array, name: str) -> Array:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, states: Array, name: str) -> Array:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        centred = states - states.mean(axis=1, keepdims=True)
        return centred / np.sqrt((centred * centred).mean(axis=1, keepdims=True) + 1e-12) * scale + shift


def encoder_for(language: str) -> Encoder:
    """The encoder, loaded once for the process. Raises ModelError if it cannot serve this language."""
    if language not in _LANGUAGES:
        raise ModelError(f"The multilingual encoder does not know the language {language!r}")
    return _load()


_load = cache(Encoder)


def _gelu(values: Array) -> Array:
    """By the approximation of Hendrycks and Gimpel (2016), which is far quicker than the error function."""
    return 0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.0356774 * values * values)))
