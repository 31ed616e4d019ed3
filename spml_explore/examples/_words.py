"""A generated network of documents, of any size."""

import numpy as np
from scipy import sparse

from ..data._errors import InputError
from ..data._network import Network

_TOPICS = 20
_TOPIC_SHARE, _STYLE_SHARE = 0.06, 0.2
_ON_TOPIC_LINKS = 0.8
_BLOCK_WORDS = 2**21


def make_word_network(
    n_nodes: int = 600,
    *,
    n_links: int | None = None,
    n_words: int = 1500,
    words_per_node: int = 60,
    random_state: int | np.random.Generator | None = 0,
) -> Network:
    """Generated documents that mostly link within their topic, with word counts as features.

    A document also has a style, which shows in more of its words than its topic does but has
    nothing to do with links, and so misleads plain distance. Its other words are filler.
    ``feature_names`` says which word is of which kind.

    A document has about ``words_per_node`` distinct words. There are about ``n_links`` links, or
    five times as many as there are nodes.
    """
    n_links = 5 * n_nodes if n_links is None else n_links
    if n_nodes < 2 * _TOPICS or n_words < 4 * _TOPICS or min(n_links, words_per_node) < 1:
        raise InputError(
            f"A word network needs at least {2 * _TOPICS} nodes, {4 * _TOPICS} words, "
            "one link and one word a node."
        )
    rng = np.random.default_rng(random_state)
    words_per_topic = max(1, n_words // (8 * _TOPICS))
    topics = np.arange(n_nodes) % _TOPICS
    block = max(1, _BLOCK_WORDS // words_per_node)
    counts = [
        _draw_counts(topics[start : start + block], n_words, words_per_topic, words_per_node, rng)
        for start in range(0, n_nodes, block)
    ]
    words = [
        f"{kind} {number + 1} word {word + 1}"
        for kind, size in [("topic", words_per_topic), ("style", 2 * words_per_topic)]
        for number in range(_TOPICS)
        for word in range(size)
    ]
    words += [f"filler {w + 1}" for w in range(n_words - len(words))]
    return Network(
        _draw_links(topics, n_links, rng),
        ids=[f"Document {node + 1}" for node in range(n_nodes)],
        features=sparse.vstack(counts, format="csr"),
        features_are_counts=True,
        feature_names=words,
        directed=False,
    )


def _draw_counts(
    topics: np.ndarray, n_words: int, words_per_topic: int, length: int, rng: np.random.Generator
) -> sparse.csr_array:
    shape = len(topics), round(1.05 * length)  # A few words come up twice.
    first_style, first_filler = _TOPICS * words_per_topic, 3 * _TOPICS * words_per_topic
    styles = rng.integers(_TOPICS, size=(len(topics), 1))
    kinds, places = rng.random(shape), rng.random(shape)
    words = np.select(
        [kinds < _TOPIC_SHARE, kinds < _TOPIC_SHARE + _STYLE_SHARE],
        [
            (topics[:, None] + places) * words_per_topic,
            first_style + (styles + places) * 2 * words_per_topic,
        ],
        # Squaring makes the first fillers the commonest, as in real text.
        first_filler + places**2 * (n_words - first_filler),
    ).astype(np.int32)
    indptr = np.arange(0, words.size + 1, shape[1], dtype=np.int32)
    counts = sparse.csr_array((np.ones(words.size), words.ravel(), indptr), (len(topics), n_words))
    counts.sum_duplicates()
    return counts


def _draw_links(topics: np.ndarray, n_links: int, rng: np.random.Generator) -> sparse.csr_array:
    n_nodes = len(topics)
    sources, anywhere = rng.integers(n_nodes, size=(2, n_links), dtype=np.int32)
    on_topic = topics[sources] + _TOPICS * rng.integers(n_nodes // _TOPICS, size=n_links)
    targets = np.where(rng.random(n_links) < _ON_TOPIC_LINKS, on_topic, anywhere).astype(np.int32)
    distinct = sources != targets
    arcs = sparse.csr_array(
        (np.ones(distinct.sum(), dtype=bool), (sources[distinct], targets[distinct])),
        shape=(n_nodes, n_nodes),
    )
    return arcs + arcs.T
