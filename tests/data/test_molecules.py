import gzip
import io
import shutil

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

from spml_explore.data import InputError, Molecules, load_dataset, read_molecules
from spml_explore.examples import load_chembl
from spml_explore.molecules import PathKernel

TU_FILES = {  # C–C=O, and N–O
    "T_A.txt": "1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n",
    "T_graph_indicator.txt": "1\n1\n1\n2\n2\n",
    "T_graph_labels.txt": "1\n-1\n",
    "T_node_labels.txt": "0\n0\n2\n1\n2\n",
    "T_edge_labels.txt": "1\n1\n0\n0\n1\n1\n",
    "README.txt": "Node labels:\n\n 0  C\n 1  N\n 2  O\n\nEdge labels:\n\n 0  double\n 1  single\n",
}


def file(name, content):
    opened = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    opened.name = name
    return opened


def smiles_of(molecules):
    return [Chem.MolToSmiles(molecule) for molecule in molecules]


def sdf_record(smiles, title, active):
    block = Chem.MolToMolBlock(Chem.MolFromSmiles(smiles, sanitize=False))
    return f"{title}{block}> <Active>\n{active}\n\n$$$$\n"


@pytest.mark.parametrize("header", ["", "smiles,active\n"])
def test_bad_records_are_named_and_labels_stay_with_their_molecules(header, capfd):
    molecules = read_molecules(file("set.csv", header + "CCO,1\nC1CC,0\nCCN,1\nCC(,0"))
    assert smiles_of(molecules) == ["CCO", "CCN"]
    assert molecules.labels.tolist() == [1, 1]
    places = ["row 3 (record 2)", "row 5 (record 4)"] if header else ["row 2", "row 4"]
    assert molecules.report.notes[-2:] == [
        f"Skipped {places[0]}, 'C1CC': it is not valid SMILES.",
        f"Skipped {places[1]}, 'CC(': it is not valid SMILES.",
    ]
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "name,smiles,active\nx,CCO,1\ny,CC#N,0\nz,CO,1\n"),
        (
            "a.csv",
            "\ufeffName; Mol_SMILES; Active\r\nx;CCO;1,0\r\n\r\ny;CC#N;0\r\nz;CO;1\r\n",
        ),
        ("a.csv", "My screen\n\nID,Structure,hit\nx, CCO ,1\ny,CC#N,0\nz,CO,1\n"),
        ("a.txt", "x\tCCO\t1\ny\tCC#N\t0\nz\tCO\t1\n"),
        ("a.smi", "x,1,CCO\ny,0,CC#N\nz,1,CO\n"),
        ("a.smi", "CCO x 1\nCC#N y 0\nCO z 1\n"),
        ("a.SMI", "# a note\nSMILES Name Class\nCCO x 1\nCC#N  y  0\nCO z 1\n"),
        ("a.csv.gz", gzip.compress(b"smiles,name,label\nCCO,x,1\nCC#N,y,0\nCO,z,1\n")),
        (
            "a.sdf",
            sdf_record("CCO", "x", 1) + sdf_record("CC#N", "y", 0) + sdf_record("CO", "z", 1),
        ),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_files_as_people_save_them(name, content):
    molecules = read_molecules(file(name, content))
    assert smiles_of(molecules) == ["CCO", "CC#N", "CO"]
    assert (molecules.names, molecules.labels.tolist()) == (["x", "y", "z"], [1, 0, 1])


def test_smi_names_may_hold_spaces_and_commas_or_be_missing():
    molecules = read_molecules(file("a.smi", "C\nCCO ethyl alcohol\nClCCCl 1,2-dichloroethane\n"))
    assert molecules.names == ["C", "ethyl alcohol", "1,2-dichloroethane"]
    assert molecules.labels is None


def test_a_first_molecule_is_never_taken_for_a_header():
    assert len(read_molecules(file("a.csv", "CCO,ethanol\nCCN,ethylamine\nC,methane\n"))) == 3


@pytest.mark.parametrize("smiles", ["CC O", "CC–O", "CCÖ", "CC\nO", "C" * 5001], ids=range(5))
def test_a_smiles_is_never_read_in_part(smiles):
    molecules = read_molecules(pd.DataFrame({"smiles": ["N", smiles]}))
    assert smiles_of(molecules) == ["N"]
    assert "Skipped row 2" in str(molecules.report)


def test_labels_that_are_words_measurements_or_missing():
    table = "smiles,tox,pKi\nC,Yes,5.5\nN,no,>9\nO,yes ,7\nS,,6\nF,Yes,NA\n,no,3\n"
    words = read_molecules(file("a.csv", table), label="TOX")
    assert words.labels.tolist() == ["Yes", "no", "Yes", "Yes"]
    assert "'S': its tox is missing" in str(words.report)
    assert "row 7 (record 6): it has no structure" in str(words.report)
    measured = read_molecules(file("a.csv", table), label=2)
    assert (smiles_of(measured), measured.labels.tolist()) == (["C", "O", "S"], [5.5, 7, 6])
    assert "its pKi '>9' is not a number" in str(measured.report)
    assert measured.properties.tox.tolist() == ["Yes", "yes", ""]


def test_a_damaged_sdf_record_takes_no_other_with_it():
    records = [
        sdf_record("CCO", "", 1),
        sdf_record("CCCC", "cut", 0)[:90] + "\n$$$$\n",
        sdf_record("CN", "amine", 0),
        sdf_record("C(C)(C)(C)(C)C", "five bonds", 1),
        sdf_record("CF", "joined", 1).replace("$$$$\n", "") + sdf_record("CI", "on", 1),
        sdf_record("CS", "last", 1).removesuffix("\n\n$$$$\n"),
    ]
    molecules = read_molecules(
        file("a.sdf", "".join(records).replace("\n", "\r\n")), label="active"
    )
    assert smiles_of(molecules) == ["CCO", "CN", "CS"]
    assert molecules.labels.tolist() == [1, 0, 1]
    for reason in ("2, 'cut': it is not valid", "4, 'five bonds': RDKit", "5, 'joined': it holds"):
        assert f"record {reason}" in str(molecules.report)


def test_a_tu_set_as_a_folder_a_zip_or_its_files(tmp_path):
    (folder := tmp_path / "T").mkdir()
    for name, text in TU_FILES.items():
        (folder / name).write_text(text, newline="\r\n")
    archive = shutil.make_archive(tmp_path / "T", "zip", tmp_path, "T")
    for source in (folder, archive, list(folder.iterdir())):
        molecules = read_molecules(source)
        assert (smiles_of(molecules), molecules.labels.tolist()) == (["CC=O", "NO"], [1, -1])


def test_tu_labels_with_no_legend_are_still_told_apart():
    files = [file(name, text) for name, text in TU_FILES.items()]
    named, numbered = read_molecules(files), read_molecules(files[:-1])
    assert "no README names the elements" in str(numbered.report)
    assert (PathKernel().fit_transform(numbered) == PathKernel().fit_transform(named)).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"T_graph_labels.txt": "1\n"}, "1 graph label for 2 graphs"),
        ({"T_node_labels.txt": "0\n"}, "has 1 line, but needs 5"),
        ({"T_A.txt": ""}, "lists no edges"),
        ({"T_A.txt": "1, 9\n"}, "outside 1 to 5"),
        ({"T_A.txt": "1, 4\n"}, "edge 1 joins two graphs"),
        ({"T_A.txt": "a, b\n"}, "whole numbers"),
        ({"U_A.txt": "1, 2\n"}, "several TU sets"),
    ],
)
def test_a_broken_tu_set_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        read_molecules([file(name, text) for name, text in (TU_FILES | changes).items()])


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "", {}, "empty"),
        ("a.sdf", "\n\n", {}, "empty|no molecule"),
        ("a.csv", "smiles,active\n", {}, "no rows"),
        ("a.smi", "smiles name\n", {}, "no rows"),
        ("a.csv", "who,age\nAda,36\n", {}, "no column of SMILES"),
        ("a.csv", "smiles,active\nC,1\n", {"label": "tox"}, "no column 'tox'.*smiles, active"),
        ("a.csv", "smiles\nC1\n", {}, "no molecule.*row 2"),
        ("a.zip", b"PK\x03\x04", {}, "cannot be unpacked"),
        ("T_graph_labels.txt", "1\n", {}, "one file of a TU set"),
    ],
)
def test_unusable_files_are_refused(name, content, options, message):
    with pytest.raises(InputError, match=message):
        read_molecules(file(name, content), **options)


def test_subsets_and_splits_keep_labels_with_their_molecules():
    molecules = Molecules(["C", "N", "O"], labels=[5.0, 9.0, 7.0], label_name="pKi")
    assert molecules[[2, 0]].names == ["O", "C"]
    assert molecules[molecules.labels > 6].labels.tolist() == [9, 7]
    assert molecules.split_labels().labels.tolist() == [0, 1, 0]
    assert molecules.split_labels(threshold=6).label_name == "pKi > 6"
    assert Molecules(["C"] * 3, labels=[1, 9, 9]).split_labels().labels.tolist() == [0, 1, 1]
    assert molecules.labels.tolist() == [5, 9, 7]
    with pytest.raises(InputError, match="3 molecules but labels for 2"):
        Molecules(molecules, labels=[0, 1])


def test_the_chembl_example():
    measured, split = load_chembl(split=False), load_chembl()
    assert (len(measured), measured.names[0], measured.labels[0]) == (
        1017,
        "Compound 1520012",
        5.48,
    )
    assert (split.labels == (measured.labels > np.median(measured.labels))).all()


@pytest.mark.parametrize(
    ("name", "size", "positive", "skipped"),
    [
        ("mutag", 188, 125, 0),
        ("ptc-mm", 336, 129, 0),
        ("ptc-fm", 348, 142, 0),
        ("ptc-mr", 344, 152, 0),
        ("ptc-fr", 351, 121, 0),
        ("bbbp", 2039, 1560, 11),
        ("nci-1", 3507, 1734, 79),
    ],
)
def test_public_sets(data_folder, name, size, positive, skipped):
    molecules = load_dataset(name)
    assert (len(molecules), (molecules.labels == 1).sum()) == (size, positive)
    assert sum(note.startswith("Skipped") for note in molecules.report) == skipped


def test_a_typed_smiles_meets_mutag_on_equal_terms(data_folder):
    kernel = PathKernel().fit(load_dataset("mutag"))
    assert kernel.search("[O-][N+](=O)c1ccc2ccccc2c1", k=1).similarity[0] == 1
