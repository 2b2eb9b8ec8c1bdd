"""The migration of a lexicon and tagger of format 1. It happens in memory, so the folder and its ID stay."""

from collections.abc import Iterable, Mapping
from string import ascii_lowercase

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis.tagger import ROWS, TEXT_ROWS
from kp_core.analysis.words import FOREIGN_WORD
from kp_core.compiled import Array
from kp_core.model.parts import NO_SENSITIVE_WORDS, NO_VECTORS, Layout
from kp_core.tables import frozen

BUNDLED_ID = "en-fc354e4b4855"
"""The first release's own model. A copy takes today's analyzer, as the models trained from it do."""

_WORD = [
    ("key", "u8"),
    ("traits", "u2"),
    ("ending", "u2"),
    *((name, "u1") for name in ("cut", "capitals", "profile", "sure")),
]
LAYOUT: Layout = {
    "words": (np.dtype(_WORD), ()),
    "endings": (np.uint32, (8,)),
    "spellings": (np.dtype([("key", "u8"), ("rule", "u1"), ("split", "u1")]), ()),
    "tagger": (np.uint64, ()),
}
_FOREIGN, _TITLE = 1 << 3, 1 << 5
"""The two traits whose bits have other meanings now."""
_COMMONEST = 40


def migrate(old: Mapping[str, Array], topics: Iterable[str]) -> dict[str, Array]:
    """The arrays of today's analyzer. `topics` are the model's top words, which show its alphabet."""
    if len(old["tagger"]) != TEXT_ROWS:
        raise ValueError("its arrays do not fit together")
    entries = np.zeros(len(old["spellings"]), lx.ENTRY)
    entries[["key", "rules", "split"]] = old["spellings"]
    letters = {*"".join(topics)}
    arrays = {
        "words": _words(old["words"]),
        "entries": entries,
        "strings": np.pad(old["endings"], [(0, 0), (0, lx.STRING_LENGTH - 8)]),
        "alphabet": lx.alphabet_of(
            [*letters, *(ascii_lowercase if len(letters & {*ascii_lowercase}) > 15 else "")]
        ),
        "tagger": np.pad(old["tagger"], (0, ROWS - TEXT_ROWS)),  # The newer features weigh all tags alike.
        "vectors": NO_VECTORS,
        "topic_vectors": NO_VECTORS,
        "sensitive_words": NO_SENSITIVE_WORDS,
    }
    return {name: frozen(array) for name, array in arrays.items()}


def _words(old: Array) -> Array:
    words, traits = np.zeros(len(old), lx.WORD), old["traits"].astype(np.uint32)
    words[["key", "ending", "cut", "capitals", "tag_set", "only_tag"]] = old[
        ["key", "ending", "cut", "capitals", "profile", "sure"]
    ]

    def has(trait: int) -> Array:
        return np.asarray(traits & trait, bool)

    title = np.where(has(lx.ABBREVIATION), lx.HONORIFIC, lx.PERSON | lx.ROLE)
    words["traits"] = (
        traits & ~np.uint32(_FOREIGN | _TITLE)
        | has(_TITLE) * title
        | has(lx.LINK | lx.CONJUNCTION) * lx.JOINER
        | ((old["cut"] > 0) & (old["capitals"] >= 80)) * lx.PROPER
        | has(lx.KNOWN) * lx.HAS_JOINT  # The hashes of pairs do not tell which words open them.
    )
    words["foreignness"] = np.select(
        [has(_FOREIGN), has(lx.FUNCTION), has(lx.KNOWN)], [FOREIGN_WORD, -FOREIGN_WORD, -2]
    )
    words["frequency"] = has(lx.KNOWN) * _COMMONEST
    return words
