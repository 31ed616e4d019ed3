import re
from xml.etree import ElementTree

import numpy as np
import pytest
from rdkit import Chem

from spml_explore.data import load_dataset
from spml_explore.molecules import shared_paths
from spml_explore.plots.molecules import draw_shared_paths, plot_kernel_map


def shaded_bonds(svg):
    shaded = [e for e in ElementTree.fromstring(svg).iter() if "56B4E9" in e.get("style", "")]
    return {int(n) for e in shaded for n in re.findall(r"bond-(\d+)", e.get("class", ""))}


def test_only_shared_paths_are_shaded_on_both_molecules():
    first, second = draw_shared_paths(shared_paths("NCCO", "OCCCCl"))
    assert (shaded_bonds(first), shaded_bonds(second)) == ({1, 2}, {0, 1, 2})
    assert "#000000" not in first


@pytest.mark.parametrize(
    "odd",
    ["[Na+].[Cl-]", "[H][H]", "*C", "C" * 500, Chem.MolFromSmiles("c1cccc1", sanitize=False)],
    ids=range(5),
)
def test_odd_molecules_are_drawn(odd):
    for svg in draw_shared_paths(shared_paths(odd, "CCl")):
        assert len(ElementTree.fromstring(svg))


def test_every_mutag_molecule_is_drawn(data_folder):
    mutag = load_dataset("mutag")
    for pair in zip(mutag[::2], mutag[1::2], strict=True):
        assert all(map(shaded_bonds, draw_shared_paths(shared_paths(*pair, depth=2))))


def test_the_map_splits_by_label_and_keeps_names_as_text():
    points = np.arange(6.0).reshape(3, 2)
    low, high = plot_kernel_map(points, ["b", "<a>", "b"], names=["x", "<i>y", "z"]).data
    assert (low.name, low.text, low.customdata) == ("&lt;a&gt;", ("&lt;i&gt;y",), ("<i>y",))
    assert high.x.tolist() == [0, 4]
