"""Real files, from reading to the answer, with no option set."""

import pytest

from spml_explore.data import InputError, load_dataset, read_network
from spml_explore.metric import LinkModel, evaluate_links
from tests.data.real_files import REAL_FILES, blank_share_of_top_ten, harvard_as_csv


def held_out_auc(net, n_splits=5):
    return evaluate_links(LinkModel(), net, n_splits=n_splits, baselines=[], n_shuffles=0).auc


@pytest.fixture(scope="module")
def harvard(data_folder):
    return load_dataset("harvard")


@pytest.mark.parametrize("name", REAL_FILES)
def test_files_as_users_bring_them_predict_links(data_folder, name):
    files, least = REAL_FILES[name]
    assert held_out_auc(read_network(*(data_folder / file for file in files))) >= least


def test_files_that_cannot_be_used_say_why(data_folder):
    with pytest.raises(InputError, match=r"no usable column.*drawing"):
        LinkModel().fit(read_network(data_folder / "quakers/quakers-network.graphml"))
    with pytest.raises(InputError, match=r"line 8: 'c' .* quotes"):
        read_network(data_folder / "polbooks/polbooks-unquoted.gml")


def test_harvard_as_two_csv_files_does_as_well_as_the_catalogues(harvard):
    expected = held_out_auc(harvard, n_splits=1)
    for kind in ("words", "codes"):
        auc = held_out_auc(harvard_as_csv(harvard, kind), n_splits=1)
        assert auc == pytest.approx(expected, abs=0.01)


def test_blank_years_do_not_attract_each_other(harvard):
    assert 0.2 <= blank_share_of_top_ten(harvard, people=150) <= 0.45
