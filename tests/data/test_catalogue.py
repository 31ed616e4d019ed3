import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from spml_explore.data import AttributeEncoder, InputError, list_datasets, load_dataset
from spml_explore.data._catalogue import _dataset

CONTENT = b"a,b\n"
FILE = _dataset.RemoteFile("set/links.csv", hashlib.sha256(CONTENT).hexdigest(), "links.csv")


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The path that a server on loopback offers as FILE. The cache is empty."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(_dataset, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SPML_EXPLORE_DATA", raising=False)
        yield tmp_path / "links.csv"
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_the_cache_is_damaged(published):
    published.write_bytes(CONTENT)
    FILE.fetch().write_bytes(b"damaged")
    assert FILE.fetch().read_bytes() == CONTENT
    published.unlink()
    assert FILE.fetch().read_bytes() == CONTENT


def test_a_failed_download_says_why_and_caches_nothing(published, tmp_path):
    with pytest.raises(InputError, match=r"Could not download .*SPML_EXPLORE_DATA"):
        FILE.fetch()
    published.write_bytes(b"something else")
    with pytest.raises(InputError, match="arrived damaged"):
        FILE.fetch()
    assert not list((tmp_path / "cache").rglob("*.csv"))


def test_a_data_folder_is_checked_and_never_filled(published, tmp_path, monkeypatch):
    published.write_bytes(CONTENT)
    local = tmp_path / "folder" / FILE.path
    monkeypatch.setenv("SPML_EXPLORE_DATA", str(tmp_path / "folder"))
    with pytest.raises(InputError, match="is missing"):
        FILE.fetch()
    local.parent.mkdir(parents=True)
    local.write_bytes(b"edited")
    with pytest.raises(InputError, match="differs"):
        FILE.fetch()
    local.write_bytes(CONTENT)
    assert FILE.fetch() == local


def test_every_set_has_its_credit_and_an_unknown_name_lists_them():
    assert all(dataset.citation and dataset.terms for dataset in list_datasets())
    with pytest.raises(InputError, match=r"no data set 'yale'.*harvard"):
        load_dataset("yale")


@pytest.mark.parametrize(
    ("name", "nodes", "links", "features"),
    [
        ("harvard", 1937, 48_980 // 2, 193),
        ("mit", 2128, 95_322 // 2, 173),
        ("stanford", 3014, 147_516 // 2, 270),
        ("columbia", 3050, 118_838 // 2, 251),
        ("caltech", 166, 1299, 82),
        ("graph-theory", 223, 780, 6695),
        ("philosophy-concepts", 303, 832, 6695),
        ("search-engines", 269, 302, 6695),
        ("cora", 2708, 5278, 1433),
        ("facebook-pages", 22_470, 170_823, 4714),
    ],
)
def test_the_networks_have_their_published_sizes(data_folder, name, nodes, links, features):
    net = load_dataset(name)
    matrix = (
        net.features
        if net.features_are_counts
        else AttributeEncoder().fit_transform(net.attributes)
    )
    assert (matrix.shape, net.n_links, net.directed) == ((nodes, features), links, False)


def test_wikipedia_titles_read_as_they_do_on_the_page(data_folder):
    assert "Kruskal's algorithm" in load_dataset("graph-theory").names
