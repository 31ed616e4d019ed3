"""Small real graphs that networkx and scikit-learn already carry."""

import numpy as np
import pandas as pd
from scipy import sparse

from spml_explore.data import Network
from spml_explore.data._options import check_number


def load_les_miserables() -> Network:
    """The 77 characters of Les Misérables, linked by the number of chapters that they share.

    From D. E. Knuth, The Stanford GraphBase (1993), as networkx ships it.
    """
    import networkx as nx

    graph = nx.les_miserables_graph()
    return Network(nx.to_scipy_sparse_array(graph), ids=graph.nodes)


def load_digits_graph(*, n_neighbors: int = 10) -> Network:
    """1,797 handwritten digits, two being linked if either is among the other's nearest in pixels.

    ``features`` holds the 8 × 8 pixels, from 0 to 16, and the attribute ``digit`` the label, which
    plays no part in the links. From E. Alpaydin and C. Kaynak (1998), as scikit-learn ships it.
    """
    from sklearn.datasets import load_digits

    pixels, labels = load_digits(return_X_y=True)
    n = len(pixels)
    check_number(n_neighbors, "n_neighbors", at_least=1, below=n, whole=True)
    lengths = (pixels**2).sum(axis=1)
    # The distances are whole numbers, so the added fraction breaks ties alike on every machine.
    distances = lengths[:, None] + lengths - 2 * pixels @ pixels.T + np.arange(n) / n
    np.fill_diagonal(distances, np.inf)
    nearest = np.argpartition(distances, n_neighbors - 1, axis=1)[:, :n_neighbors].ravel()
    arcs = sparse.csr_array(
        (np.ones(nearest.size), (np.arange(n).repeat(n_neighbors), nearest)), (n, n)
    )
    return Network(
        arcs.maximum(arcs.T),
        ids=[f"Image {image}" for image in range(n)],
        attributes=pd.DataFrame({"digit": pd.Categorical(labels)}),
        features=pixels,
        feature_names=[f"pixel {row}, {column}" for row in range(8) for column in range(8)],
    )
