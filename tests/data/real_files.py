"""Real networks as users bring them, shared by the tests and the benchmark."""

import numpy as np
import pandas as pd
from scipy import sparse

from spml_explore.data import read_network
from spml_explore.metric import LinkModel
from tests.data.uploads import upload

# The files, and the least AUC that they must reach.
REAL_FILES = {
    "quakers": (["quakers/quaker-edges.csv", "quakers/quaker-nodes.csv"], 0.67),
    "primary-school": (["primary-school/sp_data_school_day_1_g.gexf"], 0.79),
    "openflights": (["openflights/openflights_usa.graphml.gz"], 0.88),
    "polbooks": (["polbooks/polbooks.gml"], 0.72),
}


def harvard_as_csv(harvard, kind, blank_years=0.0):
    """Harvard read back from two CSV files, its categories as "words" or "codes"."""
    people = codes = harvard.attributes.astype(int)
    if kind == "words":
        people = codes.apply(lambda column: column.name + " " + column.astype(str))
    blank = np.random.default_rng(0).random(len(people)) < blank_years
    people = people.assign(year=codes["year"].mask(blank))
    ids, upper = np.array(harvard.ids), sparse.triu(harvard.adjacency)
    links = pd.DataFrame({"source": ids[upper.row], "target": ids[upper.col]})
    return read_network(upload(links.to_csv(index=False)), upload(people.to_csv(index_label="id")))


def blank_share_of_top_ten(harvard, people=None):
    net = harvard_as_csv(harvard, "codes", blank_years=0.3)
    model, is_blank = LinkModel().fit(net), net.attributes["year"].isna()
    asked = is_blank.index[is_blank][:people]
    return np.mean([is_blank[model.suggest(node).index].mean() for node in asked])
