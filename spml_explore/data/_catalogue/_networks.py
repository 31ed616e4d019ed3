"""The catalogue's networks: five campuses, three Wikipedia topics, Cora and Facebook pages."""

import json
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
from scipy import sparse

from .._network import Network
from .._report import Report, count_of
from ._dataset import Dataset, RemoteFile

_FACEBOOK100 = "sisaman/pyg-datasets/9a92bf1e84f73b7b24dd745eb14f13e4d1979769/datasets/facebook100"
_WIKIPEDIA = "berty38/structure-preserving-metric-learning/4a65b981f3ca365a2ad6745ade599c16bd0bd05a"
_MUSAE = "benedekrozemberczki/MUSAE/5f901232957b6c9985d750aac48cda39a4b24285/input"

_CAMPUS_FIELDS = ["status", "gender", "major", "minor", "dorm", "year"]


def _undirected(sources: Any, targets: Any, n: int) -> sparse.csr_array:
    """Links of weight 1 wherever an arc runs either way, without loops."""
    apart = sources != targets
    arcs = sparse.csr_array((np.ones(apart.sum()), (sources[apart], targets[apart])), shape=(n, n))
    return (arcs + arcs.T).sign()


def _read_campus(path: Path) -> Network:
    from scipy.io import loadmat

    content = loadmat(path, spmatrix=False)
    codes = content["local_info"][:, : len(_CAMPUS_FIELDS)].astype(np.int64)
    complete = np.flatnonzero((codes > 0).all(axis=1))
    note = (
        f"Kept the {len(complete):,} of {len(codes):,} people whose six attributes are all known. "
        "Apart from the year, the values are anonymous codes."
    )
    return Network(
        sparse.csr_array(content["A"])[complete][:, complete],
        ids=complete,
        names=[f"Person {row}" for row in complete],
        attributes=pd.DataFrame(codes[complete], columns=_CAMPUS_FIELDS).astype("category"),
        report=Report([note]),
    )


def _read_articles(path: Path) -> Network:
    from scipy.io import loadmat

    content = loadmat(path, spmatrix=False)
    titles = [str(cell[0]) for cell in content["names"].ravel()]
    sources, targets = content["A"].nonzero()
    return Network(
        _undirected(sources, targets, len(titles)),
        ids=titles,
        names=[unquote(title).replace("_", " ") for title in titles],
        features=content["X"],
        features_are_counts=True,
        report=Report([f"Dropped the direction of {count_of(len(sources), 'hyperlink')}."]),
    )


def _read_cora(path: Path) -> Network:
    with zipfile.ZipFile(path) as archive:
        papers = pd.read_csv(archive.open("cora/cora.content"), sep="\t", header=None, index_col=0)
        citations = pd.read_csv(archive.open("cora/cora.cites"), sep="\t", header=None)
    cited, citing = (papers.index.get_indexer(citations[end]) for end in (0, 1))
    return Network(
        _undirected(citing, cited, len(papers)),
        ids=papers.index,
        names=[f"Paper {paper}" for paper in papers.index],
        attributes=pd.DataFrame({"subject": papers.iloc[:, -1].str.replace("_", " ")}),
        features=sparse.csr_array(papers.iloc[:, :-1].to_numpy(np.float64)),
        features_are_counts=True,
        report=Report([f"Dropped the direction of {count_of(len(citations), 'citation')}."]),
    )


def _read_pages(links_path: Path, pages_path: Path, words_path: Path) -> Network:
    sources, targets = pd.read_csv(links_path).to_numpy().T
    pages = pd.read_csv(pages_path, keep_default_na=False)
    words_by_page = json.loads(words_path.read_bytes())
    words = [sorted(set(words_by_page[str(page)])) for page in pages["id"]]
    starts = np.cumsum([0, *map(len, words)])
    loops = int((sources == targets).sum())
    return Network(
        _undirected(sources, targets, len(pages)),
        ids=pages["id"],
        names=pages["page_name"],
        attributes=pd.DataFrame({"page type": pages["page_type"]}),
        features=sparse.csr_array((np.ones(starts[-1]), np.concatenate(words), starts)),
        features_are_counts=True,
        report=Report([f"Skipped {count_of(loops, 'link')} from a page to itself."]),
    )


def _campus(title: str, stem: str, sha256: str) -> Dataset:
    return Dataset(
        name=title.lower(),
        title=f"{title} friendships",
        kind="network",
        citation="Traud, Mucha and Porter, Social Structure of Facebook Networks, 2011",
        terms="Not stated",
        files=(RemoteFile(f"facebook100/{stem}.mat", sha256, f"{_FACEBOOK100}/{stem}.mat"),),
        read=_read_campus,
    )


def _articles(topic: str, stem: str, sha256: str) -> Dataset:
    return Dataset(
        name=topic.replace(" ", "-"),
        title=f"Wikipedia: {topic}",
        kind="network",
        citation="Shaw, Huang and Jebara, Learning a Distance Metric from a Network, 2011",
        terms="Free for academic use; cite the paper.",
        files=(RemoteFile(f"spml-wikipedia/{stem}.mat", sha256, f"{_WIKIPEDIA}/data/{stem}.mat"),),
        read=_read_articles,
    )


DATASETS: list[Dataset] = [
    _campus(
        "Harvard", "Harvard1", "1b066bceed71bfe94c11c118bf4a46fbbe5f41b838b7c93c2a5b8afc9a70a460"
    ),
    _campus("MIT", "MIT8", "ad4a4614ba42c6f85bcc6025331dd7b0059d4eab3cdd8ec6d86ded07aaa0b63b"),
    _campus(
        "Stanford", "Stanford3", "7c158df980efde327d1b7bd7b7f7be1e22d3c284993400cf16e7c5635bd3abaa"
    ),
    _campus(
        "Columbia", "Columbia2", "953865148127d8b8f928785dca899fbef98c70ab39af236dd0c04b78b3c5bd7b"
    ),
    _campus(
        "Caltech", "Caltech36", "597d8307f9aaaaf50343e12a22893c203c52b92e1dd5b3fb35e13f19871d6ffa"
    ),
    _articles(
        "graph theory",
        "graphTheory",
        "3ea92efd9317a21fae80966217795c336ba397e3d9a19347c0ed6a616e3edb25",
    ),
    _articles(
        "philosophy concepts",
        "philConcepts",
        "448ce7a3ec1a77092bfce12bb500e4fca049bb7b1f8f3877985d81c6f1853153",
    ),
    _articles(
        "search engines",
        "searchEngines",
        "8e1e1c5377be851509707bf1980a4a62b7e3cb459250a5679d74ccc7312bfcd2",
    ),
    Dataset(
        name="cora",
        title="Cora citations",
        kind="network",
        citation="Sen and others, Collective Classification in Network Data, 2008",
        terms="Not stated",
        files=(
            RemoteFile(
                "cora/cora.zip",
                "9273b94853b2b8ee50eeb7428b54792013b4988a7106535a9056f71bdfbffc8b",
                "cdawei/tutorial_gml/46b27a5f7c9879135fe3f92320876e515888b754/data/cora.zip",
            ),
        ),
        read=_read_cora,
    ),
    Dataset(
        name="facebook-pages",
        title="Facebook pages",
        kind="network",
        citation="Rozemberczki, Allen and Sarkar, Multi-Scale Attributed Node Embedding, 2021",
        terms="Published in a GPL-3.0 repository; no separate terms for the data.",
        files=(
            RemoteFile(
                "musae-facebook/facebook_edges.csv",
                "7c50d8f02a75cc0829577814a1fc14535164daa38d79c3612340c9e9cdbd4022",
                f"{_MUSAE}/edges/facebook_edges.csv",
            ),
            RemoteFile(
                "musae-facebook/facebook_target.csv",
                "7bd96eafea3c2ca40f44bfa9e73642194696c21e38c7b29ed409c32ad14075cd",
                f"{_MUSAE}/target/facebook_target.csv",
            ),
            RemoteFile(
                "musae-facebook/facebook.json",
                "ea870537646a93642a0008d38aa9bfeff02018070ba97b1f3f469d9622626436",
                f"{_MUSAE}/features/facebook.json",
            ),
        ),
        read=_read_pages,
    ),
]
