"""Variational EM for the relational topic model of Chang and Blei."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

WORD_SMOOTHING = 0.01
_TINY = 1e-12
# A document is settled when a pass moves less than this share of its words.
_SETTLED = 1e-3
_PASSES_WHEN_INFERRING = 100


class Topics(NamedTuple):
    """The model. A link has probability exp(link_weights · (z̄ ∘ z̄′) + link_bias)."""

    words: np.ndarray  # β, words × topics; a column sums to 1
    link_weights: np.ndarray  # η
    link_bias: float  # ν
    concentration: float  # α


def expectation_maximisation(
    counts: sparse.csr_array,
    links: sparse.csr_array,
    n_topics: int,
    concentration: float,
    non_links: float,
    rng: np.random.Generator,
) -> Iterator[tuple[Topics, np.ndarray, float]]:
    """For ever: the model, the documents' topic shares, and a bound that never falls.

    ``links`` is symmetric and holds ones. ``non_links`` is ρ, the number of imagined non-links.
    """
    n_links = links.nnz / 2
    shares = np.full((counts.shape[0], n_topics), 1 / n_topics)
    tallies = rng.gamma(100.0, size=(counts.shape[1], n_topics))
    overlaps = np.full(n_topics, n_links / n_topics**2)
    while True:
        words = tallies + WORD_SMOOTHING
        words /= words.sum(axis=0)
        weights, bias = link_parameters(overlaps, n_links, non_links)
        model = Topics(words, weights, bias, concentration)
        # One pass an iteration: more would lock the documents into the first, random topics.
        tallies, bound = _expect(model, counts, links, shares, max_passes=1)
        overlaps = (shares * (links @ shares)).sum(axis=0) / 2
        bound += weights @ overlaps + n_links * bias + WORD_SMOOTHING * np.log(words).sum()
        bound += non_links * np.log(-np.expm1(weights + bias)).sum() / n_topics**2
        bound += non_links * np.log(-np.expm1(bias)) * (1 - 1 / n_topics)
        yield model, shares, float(bound)


def link_parameters(
    overlaps: np.ndarray, n_links: float, non_links: float
) -> tuple[np.ndarray, float]:
    """The best η and ν, given how much of each topic the two ends of the links share in all."""
    n_topics = len(overlaps)
    bias = -np.log1p(non_links * (1 - 1 / n_topics) / max(n_links - overlaps.sum(), _TINY))
    return -np.log1p(non_links / n_topics**2 / np.maximum(overlaps, _TINY)) - bias, float(bias)


def infer(model: Topics, counts: sparse.csr_array) -> np.ndarray:
    """Documents' topic shares from their words alone."""
    n, n_topics = counts.shape[0], len(model.link_weights)
    shares = np.full((n, n_topics), 1 / n_topics)
    _expect(model, counts, sparse.csr_array((n, n)), shares, _PASSES_WHEN_INFERRING)
    return shares


def _expect(
    model: Topics,
    counts: sparse.csr_array,
    links: sparse.csr_array,
    shares: np.ndarray,
    max_passes: int,
) -> tuple[np.ndarray, float]:
    """Update ``shares``. Returns the words' tallies by topic, and the words' part of the bound."""
    tallies = np.zeros_like(model.words)
    bound = _visit_documents(
        (counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data),
        (links.indptr.astype(np.int64), links.indices.astype(np.int32)),
        model.words,
        model.link_weights,
        model.concentration,
        max_passes,
        shares,
        tallies,
    )
    return tallies, bound


@njit(cache=True, nogil=True)
def _digamma(x: float) -> float:
    shift = 0.0
    while x < 6.0:
        shift += 1.0 / x
        x += 1.0
    t = 1.0 / (x * x)
    series = t * (1 / 12 - t * (1 / 120 - t * (1 / 252 - t * (1 / 240 - t / 132))))
    return math.log(x) - 0.5 / x - series - shift


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _visit_documents(
    counts: tuple,
    links: tuple,
    words: np.ndarray,
    link_weights: np.ndarray,
    concentration: float,
    max_passes: int,
    shares: np.ndarray,
    tallies: np.ndarray,
) -> float:
    # φ for a word is β[word] ∘ leaning, normalised, so it is never stored.
    starts, word_ids, repeats = counts
    link_starts, neighbours = links
    K = len(link_weights)
    pull, logs, leaning, used = np.empty(K), np.empty(K), np.empty(K), np.empty(K)
    bound = 0.0
    for document in range(len(shares)):
        entries = range(starts[document], starts[document + 1])
        length = 0.0
        for p in entries:
            length += repeats[p]
        if length == 0.0:
            continue
        for k in range(K):
            pull[k] = 0.0
        for p in range(link_starts[document], link_starts[document + 1]):
            for k in range(K):
                pull[k] += link_weights[k] * shares[neighbours[p], k] / length

        for _ in range(max_passes):
            top = -np.inf
            for k in range(K):
                logs[k] = _digamma(concentration + length * shares[document, k]) + pull[k]
                top = max(top, logs[k])
            for k in range(K):
                logs[k] -= top
                leaning[k], used[k] = math.exp(logs[k]), 0.0
            for p in entries:
                word = words[word_ids[p]]
                weight = repeats[p] / _dot(word, leaning)
                for k in range(K):
                    used[k] += weight * word[k]
            moved = 0.0
            for k in range(K):
                used[k] *= leaning[k]
                moved += abs(used[k] / length - shares[document, k])
                shares[document, k] = used[k] / length
            if moved < _SETTLED:
                break

        for p in entries:
            word = words[word_ids[p]]
            total = _dot(word, leaning)
            bound += repeats[p] * math.log(total)
            for k in range(K):
                tallies[word_ids[p], k] += repeats[p] / total * word[k] * leaning[k]
        for k in range(K):
            bound += math.lgamma(concentration + used[k]) - used[k] * logs[k]
        bound += math.lgamma(K * concentration) - math.lgamma(K * concentration + length)
        bound -= K * math.lgamma(concentration)
    return bound


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total
