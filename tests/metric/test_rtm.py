import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.special import digamma, gammaln, softmax
from sklearn.base import clone
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score

from spml_explore.data import InputError
from spml_explore.metric import RelationalTopicModel
from spml_explore.metric._topics import Topics, _expect, infer, link_parameters


@pytest.fixture(scope="module")
def corpus():
    """Three subjects of ten words each. Documents link within their subject."""
    rng = np.random.default_rng(0)
    subjects = np.arange(90) % 3
    counts = rng.poisson(0.1 + 1.5 * (subjects[:, None] == np.arange(30) // 10))
    same = subjects[:, None] == subjects
    links = np.triu(same & (rng.random((90, 90)) < 0.2), 1)
    return counts, links + links.T, same


def test_link_parameters_of_one_link():
    overlap = np.array([0.9, 0.1]) * [0.8, 0.2]
    weights, bias = link_parameters(overlap, n_links=1, non_links=1)
    assert [*weights, bias] == pytest.approx([0.7746, -1.5301, -1.0726], abs=1e-4)
    assert np.exp(weights @ overlap + bias) == pytest.approx(0.5795, abs=1e-4)


def test_an_e_step_matches_its_naive_twin(corpus):
    counts, links, _ = corpus
    rng, alpha = np.random.default_rng(1), 0.3
    model = Topics(rng.dirichlet(np.ones(30), 3).T.copy(), np.array([1.0, -2, 0.5]), -3, alpha)
    shares = rng.dirichlet(np.ones(3), 90)
    expected, tallies, bound = shares.copy(), np.zeros((30, 3)), 0.0
    for document, row in enumerate(counts):
        pull = model.link_weights * expected[links[document]].sum(axis=0) / row.sum()
        gamma = alpha + row.sum() * expected[document]
        phi = softmax(np.log(model.words) + digamma(gamma) + pull, axis=1)
        expected[document], gamma = row @ phi / row.sum(), alpha + row @ phi
        tallies += row[:, None] * phi
        log_theta = digamma(gamma) - digamma(gamma.sum())
        bound += row @ (phi * (log_theta + np.log(model.words / phi))).sum(axis=1)
        bound += gammaln(3 * alpha) - 3 * gammaln(alpha) + (alpha - gamma) @ log_theta
        bound += gammaln(gamma).sum() - gammaln(gamma.sum())
    found = _expect(model, sparse.csr_array(counts * 1.0), sparse.csr_array(links), shares, 1)
    assert shares == pytest.approx(expected)
    assert found[0] == pytest.approx(tallies)
    assert found[1] == pytest.approx(bound)


def test_without_links_inference_is_lda(corpus):
    counts = corpus[0]
    lda = LatentDirichletAllocation(3, doc_topic_prior=0.5, max_iter=5, random_state=0).fit(counts)
    model = Topics(lda.exp_dirichlet_component_.T.copy(), np.zeros(3), -1, 0.5)
    gamma = 0.5 + counts.sum(axis=1)[:, None] * infer(model, sparse.csr_array(counts * 1.0))
    assert gamma / gamma.sum(axis=1)[:, None] == pytest.approx(lda.transform(counts), abs=5e-3)


@pytest.mark.parametrize(("n_topics", "non_links"), [(3, 1), (20, 0.25), (5, 50)])
def test_the_bound_never_falls(corpus, n_topics, non_links):
    counts = corpus[0] * (np.arange(90) > 1)[:, None]
    model = RelationalTopicModel(n_topics=n_topics, non_links=non_links, random_state=0)
    model.fit(counts, corpus[1])
    assert model.converged_
    assert np.diff(model.bounds_).min() > -1e-7
    assert model.transform(counts[:1]) == pytest.approx(1 / n_topics)


def test_new_documents_are_linked_to_their_subject(corpus):
    counts, links, same = corpus
    model = RelationalTopicModel(n_topics=3, random_state=0).fit(counts[30:], links[30:, 30:])
    scores = model.score_links(counts[:30], counts)
    assert 0 < scores.min() < scores.max() < 1
    assert roc_auc_score(same[:30].ravel(), scores.ravel()) > 0.98
    assert model.components_.sum(axis=1) == pytest.approx(1)


def test_copies_formats_and_directions_agree(corpus):
    counts, links, _ = corpus
    model = RelationalTopicModel(n_topics=3, random_state=0).fit(counts, links)
    refitted = clone(model).fit(sparse.coo_matrix(counts), 5 * np.triu(links))
    for other in [refitted, pickle.loads(pickle.dumps(model))]:
        assert np.array_equal(other.transform(counts), model.transform(counts))


def test_stopping_early_warns(corpus):
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        assert not RelationalTopicModel(max_iter=2).fit(*corpus[:2]).converged_


@pytest.mark.parametrize(("factor", "message"), [(-1, "not negative"), (0, "Every word count")])
def test_bad_counts_are_named(corpus, factor, message):
    with pytest.raises(InputError, match=message):
        RelationalTopicModel().fit(factor * corpus[0], corpus[1])
