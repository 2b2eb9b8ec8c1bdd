"""The stages of ranking in order, over a whole batch, and the strings that come out."""

from typing import Any, NamedTuple

import numpy as np

from kp_core.analysis.batch import Batch
from kp_core.analysis.characters import decode
from kp_core.analysis.keys import reads_as_name, room_for, spelling_hash, text_end, write_key, write_text
from kp_core.analysis.language import LEAST_SHARE
from kp_core.analysis.lexicon import Lexicon
from kp_core.compiled import Array, Hash, inline, int64, kernel, leaf, step
from kp_core.ranking.evidence import Evidence, gather
from kp_core.ranking.facet_features import describe
from kp_core.ranking.facets import FACETS, choose
from kp_core.ranking.inputs import Corpus, Settings
from kp_core.ranking.mentions import LONGEST, is_whole
from kp_core.ranking.scoring import fitted_scores, summed_scores
from kp_core.ranking.selection import select
from kp_core.ranking.uses import UNKNOWN, Values, find_uses, value_of
from kp_core.tables import ZERO, find

FLOOR = 0.04
"""A fitted phrase that scores less than this share of the document's best would be padding."""

SPAN = np.dtype([("keyphrase", "i8"), ("start", "i8"), ("end", "i8")])
"""A mention: the place of its keyphrase among the text's, and its offsets in the batch's characters."""
_KEYPHRASES, _FACETS, _SPANS = range(3)


class Tables(NamedTuple):
    """All that ranking takes from a model, the scorer and the user's lists."""

    lexicon: Lexicon
    vectors: Array
    corpus: Corpus
    scorer: Array
    spellings: Array
    values: Values
    facet_weights: Array


class Ranking(NamedTuple):
    """The results of a batch, text after text. The bounds say where each text's start, and where all end."""

    texts: list[str]
    keys: list[str]
    scores: list[float]
    keyphrase_bounds: list[int]
    facets: Array
    """Rows of the vocabulary,"""
    unknown_facets: list[str]
    """and the key of each that is UNKNOWN."""
    facet_bounds: list[int]
    spans: Array
    span_bounds: list[int]


def rank(
    batch: Batch, title_lengths: Array, text_vectors: Array, tables: Tables, settings: Settings
) -> Ranking:
    """The keyphrases of each text, best first, and its facets and spans if the settings ask for them.

    Each text starts with its title. A text in another language gets nothing. Only facets need the vectors.
    """
    inputs: tuple[Any, ...] = *batch, title_lengths, text_vectors, *tables, settings
    phrase_lines, scores, facets, facet_lines, spans, bounds = _rank(*inputs)
    lines, (phrase_bounds, facet_bounds, span_bounds) = decode(phrase_lines).split("\n"), bounds.tolist()
    unknown = decode(facet_lines).split("\n")[:-1]
    return Ranking(
        lines[:-1:2],
        lines[1::2],
        scores.tolist(),
        phrase_bounds,
        facets,
        unknown,
        facet_bounds,
        spans,
        span_bounds,
    )


@kernel
def _rank(
    chars: Array,
    offsets: Array,
    all_tokens: Array,
    token_bounds: Array,
    native_shares: Array,
    title_lengths: Array,
    text_vectors: Array,
    lexicon: Lexicon,
    vectors: Array,
    corpus: Corpus,
    scorer: Array,
    spellings: Array,
    values: Values,
    facet_weights: Array,
    settings: Settings,
) -> tuple[Array, Array, Array, Array, Array, Array]:
    """Plain arrays go in and out, because they cost far less to pass than named tuples do."""
    texts, most_mentions = len(title_lengths), LONGEST * len(all_tokens)
    all_scores = np.empty(min(texts * settings.top, most_mentions), np.float64)
    phrase_lines, facet_lines = np.empty(0, np.uint32), np.empty(0, np.uint32)
    spans, bounds = np.empty(most_mentions * settings.with_spans, SPAN), np.zeros((3, texts + 1), np.int64)
    facets = np.empty(texts * FACETS * settings.with_facets, np.int32)
    keys = np.empty(max(settings.top, FACETS), np.uint64)
    phrase_end = facet_end = int64(0)  # For a plain 0, numba compiles what it is passed to once more.
    for text in range(texts):
        last = token_bounds[text + 1] if native_shares[text] >= LEAST_SHARE else token_bounds[text]
        tokens, title_end = all_tokens[token_bounds[text] : last], offsets[text] + title_lengths[text]
        evidence = gather(chars, tokens, title_end, lexicon.entries, vectors, corpus, settings)
        scores = fitted_scores(evidence, scorer) if settings.fitted else summed_scores(evidence)
        chosen = select(evidence, scores, settings.top, FLOOR * settings.fitted, 1.0 * settings.fitted)
        phrase_lines = _with_room(phrase_lines, phrase_end, _room(evidence, chosen, spellings))
        count, phrase_end = _spell(
            chars, evidence, chosen, lexicon, spellings, keys, phrase_lines, phrase_end
        )
        first = bounds[_KEYPHRASES, text]
        for at in range(count):
            all_scores[first + at] = max(int(min(scores[chosen[at]], 1.0) * 1e4 + 0.5), 1) / 1e4
        bounds[_KEYPHRASES, text + 1] = first + count
        if settings.with_spans:
            bounds[_SPANS, text + 1] = _add_spans(evidence, chosen[:count], spans, bounds[_SPANS, text])
        if settings.with_facets:
            uses = find_uses(evidence, values)
            features = describe(evidence, uses, values, corpus.salience, text_vectors[text])
            chosen, first = choose(uses, features, values.facts, facet_weights), bounds[_FACETS, text]
            for at in range(len(chosen)):
                use = uses[chosen[at]]
                facets[first + at], chosen[at] = use.value, use.candidate if use.value == UNKNOWN else -1
            facet_lines = _with_room(facet_lines, facet_end, _room(evidence, chosen, spellings))
            count, facet_end = _spell_facets(
                chars,
                evidence,
                chosen,
                lexicon,
                spellings,
                values,
                keys,
                facets[first:],
                facet_lines,
                facet_end,
            )
            bounds[_FACETS, text + 1] = first + count
    all_scores, facets = all_scores[: bounds[_KEYPHRASES, texts]], facets[: bounds[_FACETS, texts]]
    return phrase_lines[:phrase_end], all_scores, facets, facet_lines[:facet_end], spans, bounds


@leaf
def _room(evidence: Evidence, chosen: Array, spellings: Array) -> int:
    room = 0
    for at in range(len(chosen)):
        if chosen[at] >= 0:
            candidate = evidence.candidates[chosen[at]]
            room += room_for(evidence.tokens[candidate.at : candidate.at + candidate.size], spellings)
    return room


@step
def _with_room(lines: Array, end: int, room: int) -> Array:
    """`lines`, or a larger copy, with room for so many characters after its first `end`."""
    if end + room <= len(lines):
        return lines
    larger = np.empty(4 * (end + room), np.uint32)
    for at in range(end):
        larger[at] = lines[at]
    return larger


@leaf
def _spell(
    chars: Array,
    evidence: Evidence,
    chosen: Array,
    lexicon: Lexicon,
    spellings: Array,
    keys: Array,
    lines: Array,
    end: int,
) -> tuple[int, int]:
    """Append to `lines[:end]` a line for each chosen candidate's key, after one for its text.

    One whose key a better one has is dropped from `chosen`. Returns how many are left, and the new end.
    """
    count = 0
    for at in range(len(chosen)):
        candidate = evidence.candidates[chosen[at]]
        phrase = evidence.tokens[candidate.at : candidate.at + candidate.size]
        is_name = not candidate.lowercase and reads_as_name(phrase, lexicon.entries)
        key_start = write_text(chars, phrase, lines, end)
        key_end = write_key(chars, phrase, is_name, lexicon, spellings, lines, key_start)
        if _is_new(spelling_hash(lines, key_start, key_end), keys, count):
            chosen[count] = chosen[at]
            count, end = count + 1, key_end
    return count, end


@leaf
def _spell_facets(
    chars: Array,
    evidence: Evidence,
    chosen: Array,
    lexicon: Lexicon,
    spellings: Array,
    values: Values,
    keys: Array,
    facets: Array,
    lines: Array,
    end: int,
) -> tuple[int, int]:
    """Append a line with the key of each unknown facet, whose candidate `chosen` has.

    A key may turn out to be a known value after all. Repeats and hidden values are dropped from `facets`.
    Returns how many are left, and the new end.
    """
    count = 0
    for at in range(len(chosen)):
        value, key, key_end = facets[at], ZERO, end
        if value == UNKNOWN:
            candidate = evidence.candidates[chosen[at]]
            phrase = evidence.tokens[candidate.at : candidate.at + candidate.size]
            is_name = not candidate.lowercase and reads_as_name(phrase, lexicon.entries)
            key_end = write_key(chars, phrase, is_name, lexicon, spellings, lines, end)
            key = spelling_hash(lines, end, key_end - 1)
            value = value_of(values.forms[find(values.forms, key)], phrase[len(phrase) - 1])
        if _is_new(~np.uint64(value) if value else key, keys, count) and not values.facts[value].is_hidden:
            facets[count] = value
            count, end = count + 1, end if value else key_end
    return count, end


@inline
def _is_new(key: Hash, keys: Array, count: int) -> bool:
    """Whether `keys[:count]` lack a key, which is put after them."""
    keys[count], earlier = key, 0
    while keys[earlier] != key:
        earlier += 1
    return earlier == count


@step
def _add_spans(evidence: Evidence, chosen: Array, spans: Array, count: int) -> int:
    """Append every mention of the chosen candidates, and the whole mentions of their aliases."""
    places = np.full(len(evidence.candidates), -1, np.int32)
    for at in range(len(chosen)):
        places[chosen[at]] = at
    for index in range(len(evidence.mentions.places)):
        mention = evidence.mentions.places[index]
        row, end = evidence.mentions.phrases[mention.phrase].candidate, mention.start + mention.size
        if row >= 0 and places[row] < 0 and is_whole(evidence.tokens, mention.start, end):
            row = evidence.candidates[row].alias
        if row >= 0 and places[row] >= 0:
            span = spans[count]
            span.keyphrase, span.start = places[row], evidence.tokens[mention.start].start
            span.end = text_end(evidence.tokens[mention.start : end])
            count += 1
    return count
