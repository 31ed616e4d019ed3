import os
import subprocess
import sys

import numpy as np
import pytest
from rdkit import Chem
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from spml_explore.data import InputError, Molecules
from spml_explore.molecules import PathFingerprint, shared_paths
from tests.molecules import naive

DRUGS = ["CC(=O)Oc1ccccc1C(=O)O", "Cn1cnc2c1c(=O)n(C)c(=O)n2C", "C12C3C4C1C5C2C3C45", "N#CCO"]


def counted(molecules, depth):
    fingerprint = PathFingerprint(depth=depth)
    rows = fingerprint.fit_transform(molecules).toarray()
    names = [min(name, name[::-1]) for name in fingerprint.get_feature_names_out()]
    assert len(set(names)) == len(names)
    return [{name: n for name, n in zip(names, row, strict=True) if n} for row in rows]


def test_worked_counts():
    assert counted(["CCO", "COC"], 1) == [
        {"C": 2, "O": 1, "C-C": 1, "C-O": 1},
        {"C": 2, "O": 1, "C-O": 2},
    ]
    assert counted(["C1CC1"], 3) == [{"C": 3, "C-C": 3, "C-C-C": 3, "C-C-C-C": 3}]


@pytest.mark.parametrize("depth", [0, 1, 2, 5, 9])
def test_counts_equal_brute_force(depth):
    random = np.random.default_rng(depth)
    graphs = [naive.random_graph(random, n, random.integers(n + 4), "CCNOH") for n in range(1, 10)]
    graphs += [naive.random_graph(random, 5, 8, "C"), *Molecules(DRUGS)]
    assert counted(graphs, depth) == [naive.path_counts(graph, depth) for graph in graphs]


def test_counts_hold_when_the_trie_and_the_log_have_to_grow():
    graph = naive.random_graph(np.random.default_rng(0), 9, 18, "CNOSP")
    expected = naive.path_counts(graph, 6)
    assert len(expected) > 4096
    assert counted(["CCO", graph], 6)[1] == expected


@pytest.mark.parametrize("n_bits", [None, 200])
def test_the_order_of_atoms_and_molecules_and_explicit_hydrogens_change_nothing(n_bits):
    random = np.random.default_rng(0)
    molecules = [Chem.AddHs(molecule) for molecule in Molecules(DRUGS)]
    shuffled = [
        Chem.RenumberAtoms(m, random.permutation(m.GetNumAtoms()).tolist()) for m in molecules
    ]
    fingerprint = PathFingerprint(n_bits=n_bits, bits_per_path=2)
    expected = fingerprint.fit_transform(DRUGS).toarray()
    np.testing.assert_array_equal(
        fingerprint.fit_transform(shuffled[::-1]).toarray()[::-1], expected
    )


def test_bits_are_the_same_in_another_process():
    script = (
        "from spml_explore.molecules import PathFingerprint as P;"
        f"print(P(n_bits=999).fit_transform({DRUGS}).indices.tolist())"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == str(PathFingerprint(n_bits=999).fit_transform(DRUGS).indices.tolist())


@pytest.mark.parametrize("bits_per_path", [1, 4])
def test_each_path_sets_its_bits_and_a_fragment_sets_a_subset(bits_per_path):
    hashed = PathFingerprint(n_bits=65_536, bits_per_path=bits_per_path).fit(["C"])
    fragment, whole = hashed.transform(["CCO", "NCCO"]).toarray()
    assert fragment.sum() == 5 * bits_per_path
    assert whole.max() == 1
    assert (fragment <= whole).all()


def test_transform_keeps_the_fitted_columns():
    fingerprint = PathFingerprint(depth=1).fit(["CO"])
    row = fingerprint.transform(["CCN"]).toarray()[0]
    assert dict(zip(fingerprint.get_feature_names_out(), row, strict=True)) == {
        "C": 2,
        "O": 0,
        "C-O": 0,
    }


def test_feeds_a_linear_model():
    model = make_pipeline(PathFingerprint(depth=2), LinearSVC())
    model.fit(["CCO", "CCCO", "CCN", "CCCN"], ["O", "O", "N", "N"])
    assert model.predict(["CCCCN", "CCCCO"]).tolist() == ["N", "O"]


def test_a_dense_graph_is_refused_by_name():
    dense = naive.random_graph(np.random.default_rng(0), 30, 435, "C")
    with pytest.raises(InputError, match=r"'tangle' has more than 1,000,000 paths.*depth"):
        PathFingerprint(depth=10).fit(Molecules(["CC", dense], names=["ethane", "tangle"]))


def test_the_limit_counts_paths_exactly():
    assert PathFingerprint(max_paths=6).fit_transform(["CCO"]).sum() == 6
    with pytest.raises(InputError, match="'CCO' has more than 5 paths"):
        PathFingerprint(max_paths=5).fit(["CCO"])


def test_shared_paths_of_the_worked_example():
    shared = shared_paths("CCO", "COC", depth=1)
    assert (shared.tanimoto, shared.minmax) == (3 / 4, 2 / 3)
    assert shared.paths.to_numpy().tolist() == [
        ["C-O", 1, 1, 2, True],
        ["C", 0, 2, 2, True],
        ["O", 0, 1, 1, True],
        ["C-C", 1, 1, 0, False],
    ]
    assert [shares.tolist() for shares in shared.bond_shares] == [[0, 1], [0.5, 0.5]]


def test_shares_equal_brute_force():
    pair = list(Molecules(["Cc1ccccc1O", "OC1CC1c1ccccn1"]))
    shared = shared_paths(*pair, depth=4)
    counts = [naive.path_counts(molecule, 4) for molecule in pair]
    both = counts[0] & counts[1]
    for side, molecule in enumerate(pair):
        paths = naive.trails(molecule, 4)
        for part, shares in ((1, shared.atom_shares[side]), (2, shared.bond_shares[side])):
            matched = [both[path[0]] / counts[side][path[0]] for path in paths]
            expected = [
                np.average(matched, weights=[path[part].count(i) for path in paths])
                for i in range(len(shares))
            ]
            np.testing.assert_allclose(shares, expected)
