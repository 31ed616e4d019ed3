"""Labelled sets of molecules."""

import io
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

from ._dataset import Dataset, RemoteFile

_MUTAG_FOLDER = "ysig/GraKeL/24d496d8dac448bd520ac8d83b571fbaafc0db71/grakel/tests/data/MUTAG"
_MUTAG_HASHES = {
    "MUTAG_A.txt": "d9656ca7493f3445d737c711710bb36fd432dddd1c0ea32e1d4713c86ebd28e2",
    "MUTAG_edge_labels.txt": "4669ce755075ff86c3240709345745886400908fa637a49310459b9c267b3e56",
    "MUTAG_graph_indicator.txt": "7d520a4d6c7961c0cdeabe076d8fe27e795b6d373485c9a2b744987e560a2056",
    "MUTAG_graph_labels.txt": "a1518ea39ba3426bd42f57396b9c4baffe68e9adc718caeeab0119c6591a5f2c",
    "MUTAG_node_labels.txt": "678f429965490e84dd27713017538c995fc05d1621beac910848b600015ee863",
    "README.txt": "66de65e4826e112482ec680bbbdf7c0af56d826ce935c110786d130b79b76b06",
}
_PTC = RemoteFile(
    "ptc_smiles/PTC_pn.zip",
    "3a2743511b1b1b48faa8aa81ba37a7789e0df3c30f1e45f3d48e8b05713a5c8a",
    "shiruipan/graph_datasets/d08e6dbf0a97049dcd8d83a92948797c2dcdf54e/Graph_Repository/PTC_pn.zip",
)
_NCI = RemoteFile(
    "nci_balanced_sdf/NCI_balanced.zip",
    "72996a7ed9097d79aa23384bf8e665c8e9031c510e2cc5ffad94ae6656b6f544",
    "shiruipan/graph_datasets/d08e6dbf0a97049dcd8d83a92948797c2dcdf54e/"
    "Graph_Repository/NCI_balanced.zip",
)
_BBBP = RemoteFile(
    "moleculenet/BBBP.csv",
    "d07a38487aeac5cee5508413e468043ef3097451d2a112701c2d60be9ec6b662",
    "GLambard/Molecules_Dataset_Collection/beb35cd0b76db5adef6cb1fa55807e4cd309aaed/"
    "originals/BBBP.csv",
)
_RODENTS = {"mm": "male mice", "fm": "female mice", "mr": "male rats", "fr": "female rats"}


def _read(*paths: Path, meaning: str, member: str | None = None, **options: Any) -> Any:
    from .._read_molecules import read_molecules  # listing the catalogue should not load RDKit

    source: Any = paths
    if member is not None:
        with zipfile.ZipFile(paths[0]) as archive:
            source = io.BytesIO(archive.read(member))
        source.name = member
    molecules = read_molecules(source, **options)
    molecules.label_name = meaning
    return molecules


DATASETS = [
    Dataset(
        "mutag",
        "MUTAG: mutagens",
        "molecules",
        "Debnath et al., J. Med. Chem. 34(2), 1991; Kriege and Mutzel, ICML 2012",
        "not stated",
        tuple(
            RemoteFile(f"mutag/{name}", sha256, f"{_MUTAG_FOLDER}/{name}")
            for name, sha256 in _MUTAG_HASHES.items()
        ),
        partial(_read, meaning="mutagenic"),
    ),
    *(
        Dataset(
            f"ptc-{code}",
            f"PTC: cancer in {rodents}",
            "molecules",
            "The Predictive Toxicology Challenge; Pan et al., IEEE TKDE 28(3), 2016",
            "not stated; the authors ask for a citation",
            (_PTC,),
            partial(
                _read,
                meaning="carcinogenic",
                member=f"PTC_pn/PTC_pn_{code.upper()}.smi",
                label=1,
                smiles=2,
            ),
        )
        for code, rodents in _RODENTS.items()
    ),
    Dataset(
        "nci-1",
        "NCI: anticancer screen 1",
        "molecules",
        "National Cancer Institute screens, through PubChem; Pan et al., IEEE TKDE 28(3), 2016",
        "not stated; the authors ask for a citation",
        (_NCI,),
        partial(_read, meaning="active", member="NCI_balanced/1-balance.sdf", label="value"),
    ),
    Dataset(
        "bbbp",
        "BBBP: blood–brain barrier",
        "molecules",
        "Wu et al., MoleculeNet, arXiv:1703.00564",
        "not stated",
        (_BBBP,),
        partial(_read, meaning="penetrating", label="p_np"),
    ),
]
