"""The kernels against plain NumPy, SciPy and gensim."""

import numba
import numpy as np
import pytest
from scipy.linalg import solve

from kp_core import Options
from kp_core.analysis import tags
from kp_core.engine import Engine
from kp_core.model import Model, Scorer
from kp_core.ranking.evidence import gather
from kp_core.ranking.features import describe
from kp_core.ranking.scoring import BIASES, OUTPUTS, fitted_scores
from kp_core.ranking.topics import topic_mix

MODEL = Model.bundled()
CORPUS = MODEL.corpus
TOPICS = len(CORPUS.topic_sizes)


@numba.njit
def run_stages(batch, tables, settings):
    entries, corpus = tables.lexicon.entries, tables.corpus
    evidence = gather(batch.chars, batch.tokens, 0, entries, tables.vectors, corpus, settings)
    scores = fitted_scores(evidence, tables.scorer)
    return evidence, topic_mix(evidence.graph.nodes, corpus), describe(evidence), scores


def stages(text, **options):
    engine = Engine(MODEL, Scorer.bundled(), Options(**options))
    return run_stages(engine.analyze([text]), engine.tables, engine.settings)


def exact_walk(tokens, restart, damping=0.85, window=10, directed=False):
    """Count every edge, and solve the linear system."""
    mentions = [(at, token["key"]) for at, token in enumerate(tokens) if token["tag"] in tags.NOMINALS]
    node = {stem: row for row, stem in enumerate(dict.fromkeys(stem for _, stem in mentions))}
    edges = np.zeros((len(node), len(node)))
    for at, source in mentions:
        for other, target in mentions:
            if source != target and 0 < (other - at if directed else abs(other - at)) < window:
                edges[node[source], node[target]] += 1
    steps = edges / np.maximum(edges.sum(axis=1, keepdims=True), 1)
    return solve(np.eye(len(node)) - damping * steps.T, (1 - damping) * restart)


def topic_counts(words):
    """Dense [words, topics], with the prior."""
    counts = np.full((len(words), TOPICS), 1 / TOPICS)
    for row, word in enumerate(words):
        own = CORPUS.memberships[CORPUS.starts[word] : CORPUS.starts[word + 1]]
        counts[row, own["topic"]] += own["count"]
    return counts


def known_words_only(news):
    """A text, less the words that the topic model lacks."""
    text = news[3]
    evidence = stages(text)[0]
    while not evidence.graph.nodes["word"].all():
        token = evidence.tokens[evidence.graph.nodes["first"][evidence.graph.nodes["word"].argmin()]]
        text = text[: token["start"] - 3] + "it" + text[token["end"] - 3 :]
        evidence = stages(text)[0]
    return text


def test_a_worked_example(extractor):
    """On the path heat - pump - subsidy with λ = 1/2: ends = pump/4 + 1/6 and pump = ends + 1/6."""
    options = {"method": "textrank", "damping": 0.5, "window": 2}
    assert stages("The heat pump subsidy.", **options)[0].ranks == pytest.approx(
        [5 / 18, 8 / 18, 5 / 18], abs=1e-4
    )
    assert extractor.replace(scoring="sum", **options).extract("A heat pump and a subsidy.") == [
        ("heat pump", "heat pump", pytest.approx(2 / 3, abs=1e-3)),
        ("subsidy", "subsidy", pytest.approx(1 / 6, abs=1e-3)),  # No edges: only its restarts.
    ]


@pytest.mark.parametrize("seed", range(12))
def test_salience_rank_solves_the_papers_equation(seed, news):
    random = np.random.default_rng(seed)
    alpha, damping = random.random(), random.uniform(0.1, 0.9)
    walk = {"damping": damping, "window": int(random.integers(2, 14)), "directed": bool(seed % 2)}
    evidence = stages(news[seed], alpha=alpha, **walk)[0]
    salience = CORPUS.salience[evidence.graph.nodes["word"]] @ [1 - alpha, alpha]
    assert (
        np.abs(evidence.ranks - exact_walk(evidence.tokens, salience / salience.sum(), **walk)).sum() < 1e-3
    )


@pytest.mark.parametrize("restart", ["word-given-topic", "topic-given-word"])
def test_one_walk_is_the_mix_of_a_walk_for_each_topic(restart, news):
    evidence, mix, *_ = stages(known_words_only(news), method="tpr", tpr_restart=restart)
    counts = topic_counts(evidence.graph.nodes["word"])
    weights = counts / (
        CORPUS.topic_sizes if restart == "word-given-topic" else counts.sum(axis=1, keepdims=True)
    )
    restarts = weights / weights.sum(axis=0)
    assert evidence.restart == pytest.approx(restarts @ mix, rel=1e-5)
    assert np.abs(evidence.ranks - exact_walk(evidence.tokens, restarts) @ mix).sum() < 1e-3


def test_single_tpr_restarts_by_cosine(news):
    evidence, mix, *_ = stages(known_words_only(news), method="single-tpr")
    likelihoods = topic_counts(evidence.graph.nodes["word"]) / CORPUS.topic_sizes
    cosines = likelihoods @ mix / np.linalg.norm(likelihoods, axis=1)
    assert evidence.restart == pytest.approx(cosines / cosines.sum(), rel=1e-5)


def test_tfidf_takes_no_walk(news):
    evidence = stages(news[0], method="tfidf")[0]
    weights = evidence.graph.nodes["count"] * (1 - evidence.graph.nodes["commonness"])
    assert evidence.ranks == pytest.approx(weights / weights.sum(), rel=1e-5)


@pytest.mark.parametrize("method", ["salience", "single-tpr", "tpr"])
def test_unseen_words_have_a_real_weight(method):
    evidence = stages("The zorblat beat the horse in the race.", method=method)[0]
    assert evidence.graph.nodes["word"][0] == 0
    assert evidence.restart[0] > 0.25
    assert stages("A zorblat and a quuxling.", method=method)[0].restart == pytest.approx([0.5, 0.5])


def test_the_scorer_is_the_network_that_it_claims_to_be(news):
    (evidence, _, features, scores), weights = stages(news[1]), Scorer.bundled().weights
    hidden = features.T[: len(evidence.shortlist)] @ weights[:BIASES] + weights[BIASES]
    hidden[:, 1:] = np.maximum(hidden[:, 1:], 0)
    assert scores[evidence.shortlist] == pytest.approx(1 / (1 + np.exp(-hidden @ weights[OUTPUTS])), abs=1e-4)


def test_cosines_are_with_the_weighted_sum_of_the_words(news):
    evidence = stages(news[2])[0]
    words = evidence.tokens[evidence.graph.nodes["first"]]
    vectors = MODEL.analyzer.vectors[words["vector"]] / 127
    shares = 10 ** (words["frequency"] / 10 - 9)
    text = (1e-4 / (1e-4 + shares) * np.sqrt(evidence.graph.nodes["count"])) @ vectors
    assert evidence.cosines == pytest.approx(vectors @ text / np.linalg.norm(text), abs=0.005)
