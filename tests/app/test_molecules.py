import io

import numpy as np
import pandas as pd
import pytest

from spml_explore.app import MoleculesPanel
from spml_explore.data import InputError, Molecules
from spml_explore.examples import load_chembl
from tests.app.driver import Driver
from tests.molecules.naive import random_graph

SMILES = [f"{'C' * n}{end}" for n in range(1, 7) for end in ("CO", "OC")]
NAMES = ["<img src=x onerror=alert(1)>", "=1+1", "twin", "twin", *"abcdefgh"]


@pytest.fixture
def driver():
    return Driver(MoleculesPanel(Molecules(SMILES, labels=["alcohol", "ether"] * 6, names=NAMES)))


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    columns = {"smiles": [*SMILES, "C1CC"], "pKi": range(13), "kind": [*"abc" * 4, "a"]}
    pd.DataFrame(columns).to_csv("set.csv", index=False)
    return "set.csv"


def test_every_kernel_and_both_classifiers_are_shown(driver):
    assert [t.get("name") for t in driver.figure("roc")["data"][1:]] == [
        "MinMax",
        "Tanimoto",
        "Hybrid",
    ]
    assert [t["x"] for t in driver.figure("depths")["data"]] == [[0, 1, 2, 4, 6, 8, 10]] * 3
    assert driver.markup("scores").count("%") == 8
    driver.set(kernel="hybrid", classifier="svm", bits=64, bits_per_path=2, folds=5, depth=3)
    assert driver.sentence.startswith("Hybrid with an SVM")
    driver.assert_python_matches()


def test_a_typed_smiles_is_predicted_and_a_bad_one_changes_nothing(driver):
    driver.set(view="why", classifier="svm").send("find", name="molecule", query="CCCCCCCCOC")
    assert driver.sentence.startswith("The prediction for CCCCCCCCOC is ether.")
    driver.assert_python_matches()
    driver.send("find", name="molecule", query="C(C)(C)(C)(C)C")
    assert "valence" in driver.error
    assert "CCCCCCCCOC" in driver.sentence


def test_a_picked_molecule_is_held_out_and_is_not_its_own_neighbour(driver):
    driver.set(view="why").send("pick", name="molecule", value="twin (4)")
    assert driver.sentence.startswith("With twin (4) held out")
    assert "twin (4)" not in driver.markup("gallery")
    assert '<b title="d">' in driver.set(neighbour="d").markup("pair")
    assert "With &lt;img" in driver.set(molecule="from another set").parts["sentence"][
        "html"
    ].replace("<b>", "")


def test_names_stay_text(driver):
    for view, card in [("kernels", "pair"), ("why", "pair"), ("data", "listing")]:
        markup = driver.set(view=view).markup(card)
        assert "<img" not in markup
        assert "&lt;img" in markup
    saved = pd.read_csv(io.BytesIO(driver.download("predictions.csv")))
    assert saved.name[1] == "'=1+1"


def test_your_file_asks_for_a_label_and_splits_a_measurement(driver, table):
    driver.set(set="file").upload("file", table)
    assert driver.sentence == "Choose the column of labels to predict."
    assert "needs two values" in driver.set(label="kind").sentence
    assert "pKi > 5.5" in driver.set(label="pKi").sentence
    assert "pKi > 3" in driver.set(threshold="3").sentence
    driver.assert_python_matches()
    assert "such as 6.5" in driver.set(threshold="high").error
    assert "C1CC" in driver.set(view="data").markup("report")


def test_a_large_set_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr("spml_explore.app.molecules._dataset.MAX_MOLECULES", 30)
    driver = Driver(MoleculesPanel(load_chembl(split=False)[:50]))
    assert "of 30 held-out" in driver.sentence
    assert "random sample of the 50" in driver.sentence
    driver.assert_python_matches()


def test_a_cage_ends_the_depth_curves_and_is_named_if_the_chosen_depth_is_too_much():
    cage = random_graph(np.random.default_rng(0), 9, 36, "C")
    molecules = Molecules([*SMILES[:3], cage], labels=[0, 1, 0, 1], names=[*"abc", "cage"])
    driver = Driver(MoleculesPanel(molecules, depth=2))
    assert "Too many paths at depth 8" in driver.parts["card:depths"]["note"]
    assert "'cage' has more than" in driver.set(depth=8).error


def test_identical_molecules_and_missing_labels():
    assert Driver(MoleculesPanel(Molecules(["C"] * 4, labels=[0, 0, 1, 1]))).error == ""
    unlabelled = MoleculesPanel(Molecules(["C"]))
    with pytest.raises(InputError, match="with labels"):
        next(unlabelled.compute(unlabelled.settings))
