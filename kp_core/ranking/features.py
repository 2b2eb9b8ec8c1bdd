"""The features of a candidate, which the fitted scorer weighs.

To add one, declare it in `Features` and set it in `_describe`. It has no weight until the scorer is fitted
again. Logarithms are of one plus the value, to base 2.
"""

from typing import NamedTuple

import numpy as np

from kp_core.analysis import lexicon as lx
from kp_core.analysis import tags
from kp_core.analysis import tokens as tk
from kp_core.compiled import Array, inline, leaf, step
from kp_core.ranking.evidence import Evidence
from kp_core.ranking.mentions import is_weak


class Features(NamedTuple):
    """The row of each feature. A name starts with its kind of evidence. A share is of the mentions."""

    walk_sum: int
    walk_least: int
    walk_most: int
    walk_head: int
    salience_mean: int
    count_free: int
    count_whole: int
    count_whole_share: int
    count_start_share: int
    count_end_share: int
    count_absorbed_share: int
    count_cohesion: int
    count_words: int
    count_head: int
    position_first: int
    position_spread: int
    position_in_title: int
    position_words_first: int
    position_in_headline: int
    corpus_rarity: int
    corpus_rarity_first: int
    corpus_rarity_head: int
    corpus_commonness: int
    corpus_repeated: int
    corpus_words_repeated: int
    lexicon_compound: int
    lexicon_topicality_first: int
    lexicon_place: int
    lexicon_weak_first: int
    lexicon_weak_head: int
    lexicon_verbal_head: int
    meaning_mean: int
    meaning_head: int
    meaning_known: int
    length_one_word: int
    length_words: int
    length_letters: int
    length_shortest_word: int
    length_text: int
    form_capitalised: int
    form_fragment: int
    form_plural: int
    form_acronym: int
    form_hyphenated: int
    form_digits: int
    form_linked: int
    form_adjective_first: int
    form_participle_first: int
    form_name_head: int
    context_determined: int
    context_governed: int
    context_closed: int
    context_subject: int
    context_speaker: int
    context_titled: int


NAMES = Features._fields
ROWS = -(-len(NAMES) // 8) * 8
"""The scorer takes features eight at a time, so the last rows may be zeros."""
UNSEEN_REPEATED = 40
"""What `repeated` is taken to be for a term that the corpus lacks: such words are often the story."""
_UNKNOWN_COSINE = 0.3
_LONG = 8000
"""The scorer has seen few texts of more tokens, so longer ones count as this long."""
_LANES = 16
"""The processor scores this many columns at once, and is slow with any that are left over."""
_ROW = Features(*range(len(NAMES)))


@step
def describe(evidence: Evidence) -> Array:
    """float32 [ROWS, columns]: a column of features for each candidate on the shortlist, then zeros."""
    features = np.zeros((ROWS, -(-len(evidence.shortlist) // _LANES) * _LANES), np.float32)
    _describe(evidence, features)
    return features


@leaf
def _describe(evidence: Evidence, features: Array) -> None:
    tokens, nodes, node_of, f = evidence.tokens, evidence.graph.nodes, evidence.graph.node_of, _ROW
    rank_scale, text_length = 8.0 * len(nodes), log(min(max(len(tokens), 40), _LONG))
    for column in range(len(evidence.shortlist)):
        candidate, out = evidence.candidates[evidence.shortlist[column]], features[:, column]
        first = head = tokens[candidate.at]
        rank = rank_sum = rank_most = rarity = rarity_sum = repeated = salience = 0.0
        cosine = cosine_sum = 0.0
        rank_least, count_least, shortest = 1.0, 1 << 30, 12
        words = words_first = letters = flags = with_vector = count_sum = count_head = 0
        acronym = False
        for at in range(candidate.at, candidate.at + candidate.size):
            row = node_of[at]
            if row < 0:
                continue
            node, head = nodes[row], tokens[at]
            rank, rarity = evidence.ranks[row], 1.0 - node.commonness
            rank_sum, rank_least, rank_most = rank_sum + rank, min(rank_least, rank), max(rank_most, rank)
            rarity_sum += rarity
            repeated += node.repeated if node.commonness else UNSEEN_REPEATED
            salience += min(evidence.restart[row] * len(nodes), 3.0)
            cosine = evidence.cosines[row] if head.vector else _UNKNOWN_COSINE
            cosine_sum += cosine
            with_vector += head.vector != 0
            count_sum += node.count
            count_head = node.count
            count_least, words_first = min(count_least, node.count), max(words_first, node.first)
            shortest = min(shortest, head.letters)
            words, letters, flags = words + 1, letters + head.letters, flags | head.flags
            acronym |= tk.is_acronym(head)
        share, mean, count = 1.0 / candidate.count, 1.0 / words, candidate.count + candidate.aliased
        out[f.walk_sum] = log(rank_sum * rank_scale)
        out[f.walk_least] = log(rank_least * rank_scale)
        out[f.walk_most] = log(rank_most * rank_scale)
        out[f.walk_head] = log(rank * rank_scale)
        out[f.salience_mean] = salience * mean
        out[f.count_free] = log(max(count - candidate.absorbed, 0))
        out[f.count_whole] = log(candidate.wholes + candidate.aliased)
        out[f.count_whole_share] = candidate.wholes * share
        out[f.count_start_share] = candidate.starts * share
        out[f.count_end_share] = candidate.ends * share
        out[f.count_absorbed_share] = candidate.absorbed * share
        out[f.count_cohesion] = min(candidate.count / count_least, 1.0)
        out[f.count_words] = log(count_sum * mean)
        out[f.count_head] = log(count_head)
        out[f.position_first] = log(min(candidate.first, _LONG))
        out[f.position_spread] = (candidate.last - candidate.first) / len(tokens)
        out[f.position_in_title] = tokens[candidate.first].start < evidence.title_end
        out[f.position_words_first] = log(min(words_first, _LONG))
        out[f.position_in_headline] = candidate.headlines > 0
        out[f.corpus_rarity] = rarity_sum * mean
        out[f.corpus_rarity_first] = 1.0 - nodes[node_of[candidate.at]].commonness
        out[f.corpus_rarity_head] = rarity
        out[f.corpus_commonness] = candidate.commonness * (words > 1)
        out[f.corpus_repeated] = 0.01 * candidate.repeated
        out[f.corpus_words_repeated] = 0.01 * repeated * mean
        out[f.lexicon_compound] = candidate.rules & lx.COMPOUND != 0
        out[f.lexicon_topicality_first] = min(first.topicality / 150, 1.0) if first.topicality else 1.0
        out[f.lexicon_place] = head.traits & lx.PLACE != 0
        out[f.lexicon_weak_first] = first.traits & (lx.VAGUE | lx.DATE) != 0
        out[f.lexicon_weak_head] = is_weak(head) | (head.traits & lx.GENERIC != 0)
        out[f.lexicon_verbal_head] = tk.may_be(head, tags.VERB)
        out[f.meaning_mean] = cosine_sum * mean
        out[f.meaning_head] = cosine
        out[f.meaning_known] = with_vector * mean
        out[f.length_one_word] = words == 1
        out[f.length_words] = words
        out[f.length_letters] = log(min(letters, 50))
        out[f.length_shortest_word] = log(shortest)
        out[f.length_text] = text_length
        out[f.form_capitalised] = candidate.capitalised * share
        out[f.form_fragment] = candidate.fragments * share
        out[f.form_plural] = candidate.plurals * share
        out[f.form_acronym] = acronym
        out[f.form_hyphenated] = flags & tk.HYPHENATED != 0
        out[f.form_digits] = flags & (tk.DIGITS | tk.DOTTED) != 0
        out[f.form_linked] = candidate.is_linked
        out[f.form_adjective_first] = first.tag == tags.ADJECTIVE
        out[f.form_participle_first] = first.tag == tags.PARTICIPLE
        out[f.form_name_head] = head.tag == tags.NAME
        out[f.context_determined] = candidate.determined * share
        out[f.context_governed] = candidate.governed * share
        out[f.context_closed] = candidate.closed * share
        out[f.context_subject] = candidate.subjects * share
        out[f.context_speaker] = candidate.speakers / count
        out[f.context_titled] = candidate.titled > 0


@inline
def log(value: float) -> float:
    """log2(1 + value) to within 0.01, from the bits of the number. Fast, and the same on any machine."""
    bits = np.float64(1.0 + value).view(np.int64)
    fraction = (bits & (2**52 - 1)) / 2**52
    return (bits >> 52) - 1023 + fraction * (1.3466 - 0.3466 * fraction)
