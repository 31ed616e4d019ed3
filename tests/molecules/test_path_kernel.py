import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from spml_explore.data import InputError, Molecules
from spml_explore.molecules import PathFingerprint, PathKernel, VotedPerceptron
from tests.molecules import naive

KINDS = ["tanimoto", "minmax", "hybrid"]


@pytest.fixture(scope="module")
def graphs():
    random = np.random.default_rng(1)
    return [naive.random_graph(random, n, n + 1) for n in random.integers(1, 8, 24)]


@pytest.mark.parametrize(
    ("kind", "depth", "expected"),
    [("tanimoto", 1, 3 / 4), ("minmax", 1, 2 / 3), ("tanimoto", 2, 1 / 2), ("minmax", 2, 1 / 2)],
)
def test_worked_example(kind, depth, expected):
    gram = PathKernel(kind=kind, depth=depth).fit_transform(["CCO", "COC"])
    assert gram.tolist() == [[1, expected], [expected, 1]]


def test_worked_example_of_hybrid():
    """Two bits of eight each, and one of them in common."""
    pair = ["C.N", "C.O"]
    bits = PathFingerprint(n_bits=8).fit_transform(pair).toarray()
    assert (bits @ bits.T).tolist() == [[2, 1], [1, 2]]
    kernel = PathKernel(kind="hybrid", n_bits=8)
    assert kernel.fit_transform(pair)[0, 1] == pytest.approx(0.4921, abs=5e-5)
    assert kernel.theta_ == 1 / 4


def test_paths_unseen_in_fitting_still_count():
    assert PathKernel(kind="tanimoto", depth=1).fit(["CO"]).transform(["CN"]).tolist() == [[1 / 5]]


@pytest.mark.parametrize("kind", ["tanimoto", "minmax"])
def test_exact_kernels_equal_their_definitions(graphs, kind):
    counts = [naive.path_counts(graph, 4) for graph in graphs]
    expected = np.array([[getattr(naive, kind)(a, b) for b in counts] for a in counts])
    kernel = PathKernel(kind=kind, depth=4)
    np.testing.assert_allclose(kernel.fit_transform(graphs), expected)
    np.testing.assert_allclose(kernel.fit(graphs[:9]).transform(graphs[9:]), expected[9:, :9])


@pytest.mark.parametrize(("kind", "theta"), [("tanimoto", -1), ("hybrid", None), ("hybrid", 1.5)])
def test_hashed_kernels_equal_their_definitions(graphs, kind, theta):
    options = {"depth": 4, "n_bits": 150, "bits_per_path": 2}
    bits = PathFingerprint(**options).fit_transform(graphs).toarray()
    balance = bits[:9].mean() if theta is None else theta
    expected = [[naive.hybrid(a, b, balance) for b in bits[:9]] for a in bits]
    kernel = PathKernel(kind=kind, theta=theta, **options).fit(graphs[:9])
    np.testing.assert_allclose(kernel.transform(graphs), expected)


@pytest.mark.parametrize(
    "options",
    [
        *({"kind": kind} for kind in KINDS),
        {"kind": "hybrid", "n_bits": 4},
        {"kind": "hybrid", "theta": 2},
        {"kind": "tanimoto", "n_bits": 64},
    ],
)
def test_gram_matrices_are_symmetric_and_psd_with_a_unit_diagonal(graphs, options):
    gram = PathKernel(**options).fit_transform([*graphs, "[H][H]", "[H+]"])
    assert (gram == gram.T).all()
    assert (gram.diagonal() == 1).all()
    assert np.linalg.eigvalsh(gram).min() > -1e-10


def test_molecules_without_heavy_atoms():
    gram = PathKernel().fit_transform(["[H][H]", "[H+]", "C"])
    assert gram.tolist() == [[1, 1, 0], [1, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize("kind", KINDS)
def test_search_equals_sorting_the_matrix(graphs, kind, monkeypatch):
    monkeypatch.setattr("spml_explore.molecules._path_kernel._BLOCK_CELLS", 100)
    kernel = PathKernel(kind=kind, depth=3).fit(graphs[:10] * 2)
    matrix, found = kernel.transform(graphs), kernel.search(graphs, k=5)
    best = np.argsort(-matrix, axis=1, kind="stable")[:, :5]
    assert found.position.tolist() == best.ravel().tolist()
    assert found.similarity.tolist() == matrix[found["query"], found.position].tolist()


def test_search_takes_one_smiles_and_names_the_matches():
    kernel = PathKernel().fit(Molecules(["c1ccccc1", "CCO"], names=["benzene", "ethanol"]))
    found = kernel.search("CCCO")
    assert found[["rank", "name"]].to_numpy().tolist() == [[1, "ethanol"], [2, "benzene"]]


def test_search_never_holds_the_whole_matrix():
    molecules = list(Molecules(["CCO", "CCN", "CO"])) * 1000
    kernel = PathKernel(depth=1).fit(molecules)
    kernel.search("C")
    tracemalloc.start()
    kernel.search(molecules, k=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(molecules) ** 2 / 5


@pytest.mark.parametrize("classifier", [SVC(kernel="precomputed"), VotedPerceptron(random_state=0)])
@pytest.mark.parametrize("container", [list, pd.Series, pd.DataFrame, np.array, Molecules])
def test_in_a_grid_search(classifier, container):
    smiles = [f"{'C' * n}{end}" for n in (2, 3, 4, 5) for end in ("CO", "OC")]
    grid = {"pathkernel__depth": [0, 3], "pathkernel__kind": ["minmax", "hybrid"]}
    search = GridSearchCV(make_pipeline(PathKernel(), classifier), grid, cv=2, error_score="raise")
    search.fit(container(smiles), ["alcohol", "ether"] * 4)
    assert search.best_params_["pathkernel__depth"] == 3
    assert search.predict(["CCCCOC", "CCCCCO"]).tolist() == ["ether", "alcohol"]


@pytest.mark.parametrize("kind", KINDS)
def test_clone_and_pickle(graphs, kind):
    kernel = PathKernel(kind=kind, depth=3).fit(graphs[:5])
    stored = pickle.dumps(kernel)
    expected = kernel.transform(graphs)
    assert pickle.dumps(kernel) == stored
    assert (pickle.loads(stored).transform(graphs) == expected).all()
    assert (clone(kernel).fit(graphs[:5]).transform(graphs) == expected).all()


@pytest.mark.parametrize(
    ("options", "molecules", "message"),
    [
        ({"kind": "dice"}, ["C"], "kind must be"),
        ({"depth": -1}, ["C"], "depth must be"),
        ({"depth": 2.5}, ["C"], "depth must be"),
        ({"n_bits": 0}, ["C"], "n_bits must be"),
        ({"theta": 2.1}, ["C"], "theta must be"),
        ({}, [], "no molecules"),
        ({}, ["C", "C1CC"], "'C1CC', at position 1"),
        ({}, ["C", None], "position 1 is None"),
        ({}, list(Molecules("C")) * 25_001, "limit"),
    ],
)
def test_bad_input_is_named(options, molecules, message):
    with pytest.raises(InputError, match=message):
        PathKernel(**options).fit_transform(molecules)
