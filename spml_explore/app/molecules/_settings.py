"""What can be set in the Molecules tab."""

from dataclasses import dataclass
from typing import Any

from .._files import is_your_file
from .._layout import Preset
from .._settings import Settings, choice, search, seed, slider, stops, text, upload
from .._sources import Example, source

KERNELS = {"minmax": "MinMax", "tanimoto": "Tanimoto", "hybrid": "Hybrid"}
CLASSIFIERS = {"perceptron": "Voted perceptron", "svm": "SVM"}
FOLDS = {"auto": "By the set's size", "loo": "Leave one out", 5: "5 folds", 10: "10 folds"}
EXAMPLES = {
    "chembl": Example(
        "ChEMBL: sulfonamides",
        "load_chembl",
        note="Assay CHEMBL2321810, split at the median activity. ChEMBL, CC BY-SA 3.0.",
    )
}
DATASETS = ["mutag", "ptc-mm", "ptc-fm", "ptc-mr", "ptc-fr", "bbbp", "nci-1"]
TYPED = "typed:"  # starts a ``molecule`` that was typed and is no name, so must be a SMILES


@dataclass(frozen=True)
class MoleculeSettings(Settings):
    set: str = source("Molecules", EXAMPLES, DATASETS)
    file: tuple = upload(
        "File", hint="A table of SMILES, .smi, SDF or a TU set.", many=True, when=is_your_file
    )
    label: str = choice("Label to predict", when=is_your_file)
    kernel: str = choice("Kernel", KERNELS)
    depth: int = slider("Depth", 8, 0, 12, help="The most bonds in a path.")
    bits: Any = stops(
        "Bits",
        "auto",
        (32, 64, 128, 256, 512, 1024, 2048, 4096, "auto"),
        help="The length of the hashed fingerprints. Auto is exact for Tanimoto and 1,024 for "
        "Hybrid. MinMax is always exact.",
    )
    classifier: str = choice("Classifier", CLASSIFIERS)
    molecule: str = search("Molecule: a name or a SMILES", redraw=True, help="Or click the map.")
    neighbour: str = choice("Beside", redraw=True, card="pair")
    folds: Any = choice("Held out", FOLDS, folded=True)
    threshold: str = text(
        "Split a measured label at", hint="the median", folded=True, when=is_your_file
    )
    bits_per_path: int = slider("Bits per path", 1, 1, 4, folded=True)
    epochs: int = slider("Perceptron epochs", 10, 1, 30, folded=True)
    penalty: float = stops("SVM penalty C", 10, (0.1, 1, 10, 100), folded=True)
    seed: int = seed(folded=True)

    def kernel_arguments(self, kind: str, depth: int) -> dict[str, Any]:
        """For ``PathKernel``, less those that would change nothing."""
        arguments: dict[str, Any] = {"kind": kind, "depth": depth}
        if kind != "minmax" and self.bits != "auto":
            arguments["n_bits"] = self.bits
        if self.bits_per_path > 1 and (kind == "hybrid" or "n_bits" in arguments):
            arguments["bits_per_path"] = self.bits_per_path
        return arguments

    def evaluation_arguments(self, classifier: str, n_folds: int | None) -> dict[str, Any]:
        own = {"C": self.penalty} if classifier == "svm" else {"n_epochs": self.epochs}
        return {"classifier": classifier, "n_folds": n_folds, **own, "random_state": self.seed}


PRESETS = (
    Preset("Long paths", "Paths of up to 8 bonds tell close relatives apart."),
    Preset("Atoms only", "With no bonds to go on, counting (MinMax) helps most.", depth=0),
    Preset(
        "Too few bits",
        "Long paths fill a short fingerprint, and then all molecules look alike.",
        kernel="tanimoto",
        bits=64,
    ),
    Preset(
        "An activity cliff",
        "Near twins can differ widely in activity, and no similarity foresees that.",
        view="why",
        molecule="Compound 1520638",
    ),
    Preset(
        "A new molecule",
        "Type any SMILES. This is the drug sulfathiazole, which shares one end with the set.",
        view="why",
        molecule="Nc1ccc(cc1)S(=O)(=O)Nc1nccs1",
    ),
)
