"""Freund and Schapire's voted perceptron, on a precomputed kernel."""

from typing import Any, Self

import numpy as np
from numba import njit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from spml_explore.data._options import as_random_state

from ..data import InputError
from ._labels import check_gram, two_classes
from ._paths import check_whole

MAX_EPOCHS = 10_000


@njit(cache=True, nogil=True)
def train(
    gram: np.ndarray, signs: np.ndarray, order: np.ndarray, n_epochs: int
) -> tuple[np.ndarray, np.ndarray]:
    """The examples that were got wrong, in turn, and the votes of the perceptron after each."""
    mistakes = np.empty(n_epochs * len(order), np.int64)
    votes = np.empty(n_epochs * len(order), np.int64)
    # Keeping every example's output current makes a correct answer cost nothing.
    outputs = np.zeros(len(signs))
    made = 0
    for _ in range(n_epochs):
        for example in order:
            sign = signs[example]
            if sign * outputs[example] > 0:
                votes[made - 1] += 1
                continue
            mistakes[made], votes[made] = example, 1
            made += 1
            for other in range(len(outputs)):
                outputs[other] += sign * gram[example, other]
    return mistakes[:made], votes[:made]


@njit(cache=True, nogil=True)
def vote(
    rows: np.ndarray, signs: np.ndarray, mistakes: np.ndarray, votes: np.ndarray
) -> np.ndarray:
    """For each row of similarities, the votes for the positive class less those against."""
    scores = np.zeros(len(rows))
    for row in range(len(rows)):
        output = 0.0
        for turn in range(len(mistakes)):
            output += signs[mistakes[turn]] * rows[row, mistakes[turn]]
            scores[row] += votes[turn] * ((output > 0) - (output < 0))
    return scores


class VotedPerceptron(ClassifierMixin, BaseEstimator):
    """A two-class kernel perceptron in which every version votes, by how long it survived.

    ``fit`` takes a Gram matrix, and ``predict`` new × fitted similarities.

    Parameters
    ----------
    n_epochs : passes over the examples. It is part of the model, not a budget: the vote is meant
        for classes that no perceptron separates, so mistakes in the last pass raise no warning.
    shuffle : whether to draw a random order of the examples, which every pass then follows.
    random_state : the seed of that order.

    Attributes
    ----------
    classes_ : the two labels. A positive score means the second.
    mistakes_ : the examples that were got wrong, in turn.
    votes_ : how many examples the perceptron lasted after each mistake.
    converged_ : whether the last pass made no mistake.
    """

    def __init__(
        self, *, n_epochs: int = 10, shuffle: bool = True, random_state: Any = None
    ) -> None:
        self.n_epochs = n_epochs
        self.shuffle = shuffle
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        check_whole("n_epochs", self.n_epochs, 1, MAX_EPOCHS)
        gram = check_gram(X)
        self.classes_, self._signs = two_classes(y, len(gram))
        self.n_features_in_ = len(gram)
        order = np.arange(len(gram))
        if self.shuffle:
            as_random_state(self.random_state).shuffle(order)
        self.mistakes_, self.votes_ = train(gram, self._signs, order, int(self.n_epochs))
        self.converged_ = bool(self.votes_[-1] > len(gram))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """The votes for ``classes_[1]`` less the votes against it."""
        check_is_fitted(self)
        try:
            rows = validate_data(self, X, reset=False, dtype=np.float64, order="C")
        except ValueError as error:
            raise InputError(
                f"Pass each new molecule's {self.n_features_in_:,} similarities to the fitted "
                f"ones, as PathKernel.transform gives them. {error}"
            ) from error
        return vote(rows, self._signs, self.mistakes_, self.votes_)

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        tags.classifier_tags.multi_class = False
        return tags
