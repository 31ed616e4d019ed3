"""Real files, from reading to the answer, with no option set."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from spml_explore.data import InputError, load_dataset, read_network
from spml_explore.metric import LinkModel, evaluate_links
from tests.data.uploads import upload

QUAKERS = ("quakers/quaker-edges.csv", "quakers/quaker-nodes.csv")


def held_out_auc(net, n_splits=5):
    return evaluate_links(LinkModel(), net, n_splits=n_splits, baselines=[], n_shuffles=0).auc


def through_csv(net, attributes):
    ids, links = np.array(net.ids), sparse.triu(net.adjacency)
    edges = pd.DataFrame({"source": ids[links.row], "target": ids[links.col]})
    return read_network(
        upload(edges.to_csv(index=False)), upload(attributes.to_csv(index_label="id"))
    )


@pytest.fixture(scope="module")
def harvard(data_folder):
    return load_dataset("harvard")


@pytest.mark.parametrize(
    ("files", "least"),
    [
        (QUAKERS, 0.67),
        (["primary-school/sp_data_school_day_1_g.gexf"], 0.79),
        (["openflights/openflights_usa.graphml.gz"], 0.88),
        (["polbooks/polbooks.gml"], 0.72),
    ],
)
def test_files_as_users_bring_them_predict_links(data_folder, files, least):
    assert held_out_auc(read_network(*(data_folder / file for file in files))) >= least


def test_files_that_cannot_be_used_say_why(data_folder):
    with pytest.raises(InputError, match=r"no usable column.*drawing"):
        LinkModel().fit(read_network(data_folder / "quakers/quakers-network.graphml"))
    with pytest.raises(InputError, match=r"line 8: 'c' .* quotes"):
        read_network(data_folder / "polbooks/polbooks-unquoted.gml")


def test_harvard_as_two_csv_files_does_as_well_as_the_catalogues(harvard):
    codes = harvard.attributes.astype(int)
    words = codes.apply(lambda column: column.name + " " + column.astype(str))
    expected = held_out_auc(harvard, n_splits=1)
    for attributes in (codes, words.assign(year=codes["year"])):
        auc = held_out_auc(through_csv(harvard, attributes), n_splits=1)
        assert auc == pytest.approx(expected, abs=0.01)


def test_blank_years_do_not_attract_each_other(harvard):
    blank = np.random.default_rng(0).random(len(harvard)) < 0.3
    attributes = harvard.attributes.astype(int)
    net = through_csv(harvard, attributes.assign(year=attributes["year"].mask(blank)))
    model, is_blank = LinkModel().fit(net), net.attributes["year"].isna()
    shares = [is_blank[model.suggest(node).index].mean() for node in is_blank.index[is_blank][:150]]
    assert 0.2 <= np.mean(shares) <= 0.45
