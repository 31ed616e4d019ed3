"""What each user writes about, by latent Dirichlet allocation."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from ..data._errors import InputError
from ..data._options import check_number
from ..data._posts import SocialLog

_ADDRESS_OR_MENTION = re.compile(r"https?://\S+|www\.\S+|@\w+|&\w+;")
_WORD = r"[^\W\d_]\w{2,}"
_CONTRACTION_STEMS = {"don", "didn", "doesn", "isn", "wasn", "aren", "won"}
_MOST_WORDS = 5000
_WORDS_KEPT = 15
_RELEVANCE = 0.6  # Sievert and Shirley's balance of a word's frequency and its exclusiveness


@dataclass(frozen=True, eq=False, repr=False)
class Topics:
    """Topics, the largest first, and how much each user writes about each.

    Attributes
    ----------
    counts : ndarray
        Users × topics: the number of a user's words that belong to a topic.
    post_counts : ndarray
        The number of posts that each user made.
    words : list of pandas.Series
        For each topic, its most telling words with their probabilities.
    """

    counts: np.ndarray
    post_counts: np.ndarray
    words: list[pd.Series]

    @property
    def labels(self) -> list[str]:
        """Each topic's first three words."""
        return [", ".join(words.index[:3]) for words in self.words]

    def __repr__(self) -> str:
        return "\n".join(f"Topic {number}: {label}" for number, label in enumerate(self.labels))


def find_topics(
    log: SocialLog,
    *,
    n_topics: int = 5,
    stop_words: Iterable[str] | None = None,
    max_iter: int = 15,
    random_state: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Topics:
    """Fit scikit-learn's LDA to the posts' text, with one document a user.

    Links, @mentions, words under three letters and ``stop_words`` (by default, English ones) are
    left out. LDA makes ``max_iter`` passes over the users; ``progress`` gets (done, total).
    """
    check_number(n_topics, "n_topics", at_least=1, at_most=200, whole=True)
    check_number(max_iter, "max_iter", at_least=1, whole=True)
    if not log.has("text"):
        raise InputError("Topics need the posts' text, and this log has none.")
    n, authors = len(log.follows), log.positions()
    documents = log.posts["text"].fillna("").astype(str).groupby(authors).agg(" ".join)
    ignored = ENGLISH_STOP_WORDS | _CONTRACTION_STEMS if stop_words is None else stop_words
    vectorizer = CountVectorizer(
        preprocessor=lambda text: _ADDRESS_OR_MENTION.sub(" ", text).lower(),
        token_pattern=_WORD,
        stop_words=[word.lower() for word in ignored if re.fullmatch(_WORD, word)],
        min_df=2 if len(documents) >= 20 else 1,
        max_features=_MOST_WORDS,
    )
    try:
        word_counts = vectorizer.fit_transform(documents)
    except ValueError as error:
        raise InputError(
            "The posts hold no words to find topics in: all are stop words, links, under three "
            "letters long or used by one user alone."
        ) from error

    # With no decay and one batch, partial_fit is exactly one pass of batch LDA.
    lda = LatentDirichletAllocation(
        n_topics,
        learning_decay=0,
        batch_size=len(documents),
        total_samples=len(documents),
        mean_change_tol=0.01,
        random_state=random_state,
    )
    for done in range(max_iter):
        if progress is not None:
            progress(done, max_iter)
        lda.partial_fit(word_counts)
    counts = np.zeros((n, n_topics))
    counts[documents.index] = lda.transform(word_counts) * np.asarray(word_counts.sum(axis=1))
    by_size = np.argsort(-counts.sum(axis=0), kind="stable")
    words = _telling_words(lda.components_[by_size], vectorizer.get_feature_names_out())
    return Topics(counts[:, by_size], np.bincount(authors, minlength=n), words)


def _telling_words(weights: np.ndarray, vocabulary: np.ndarray) -> list[pd.Series]:
    """Each topic's best words. By frequency alone, all topics would show the same ones."""
    probability = weights / weights.sum(axis=1, keepdims=True)
    relevance = np.log(probability) - (1 - _RELEVANCE) * np.log(weights.sum(axis=0))
    best = np.argsort(-relevance, axis=1)[:, :_WORDS_KEPT]
    return [
        pd.Series(row[top], vocabulary[top]) for row, top in zip(probability, best, strict=True)
    ]
