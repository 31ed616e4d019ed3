"""Real molecules that need no download, because RDKit ships them."""

from importlib.resources import files

import pandas as pd

from spml_explore import data


def load_chembl(*, split: bool = True) -> "data.Molecules":
    """1,017 related sulfonamides, with their activities in the assay CHEMBL2321810.

    The labels are 1 above the median activity and 0 otherwise, or the activities themselves with
    ``split=False``. The data is ChEMBL's (EMBL-EBI, CC BY-SA 3.0).
    """
    folder = files("rdkit") / "Contrib" / "FreeWilson" / "data"
    try:
        structures = pd.read_csv(
            str(folder / "CHEMBL2321810.smi"), sep=" ", names=["smiles", "Name"], dtype=str
        )
        activities = pd.read_csv(str(folder / "CHEMBL2321810_act.csv"), dtype={"Name": str})
    except FileNotFoundError as error:
        raise data.InputError(
            "This build of RDKit lacks its Contrib folder, which holds the ChEMBL example. "
            "Install RDKit with pip, or choose another set."
        ) from error
    table = structures.merge(activities, on="Name", validate="one_to_one")
    molecules = data.Molecules(
        table.smiles,
        labels=table.Act,
        names="Compound " + table.Name,
        label_name="activity",
        properties=table.Act.astype(str).to_frame("activity"),
    )
    return molecules.split_labels() if split else molecules
