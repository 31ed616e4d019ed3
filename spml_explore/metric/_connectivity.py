"""The four rules that turn distances into a graph."""

from typing import Any

import numpy as np
from scipy import sparse

from ..data._errors import InputError
from ._matching import cheapest_b_matching

RULES = ("knn", "epsilon", "b_matching", "spanning_tree")
MAX_NODES = 2_000


def connect(
    points: Any,
    rule: str = "b_matching",
    degree: Any = None,
    *,
    radius: float | None = None,
    metric: Any = None,
) -> sparse.csr_array:
    """The graph that a connectivity rule builds on points, as an adjacency matrix of 0 and 1.

    Parameters
    ----------
    points : matrix, a row a node, of at most 2,000 rows
    rule : {"b_matching", "knn", "epsilon", "spanning_tree"}
        ``"b_matching"`` is the graph of least total squared distance with the given degrees.
        ``"knn"`` points each node at its ``degree`` nearest, so it alone is directed.
        ``"epsilon"`` links the pairs within ``radius``, or else the closest pairs up to a mean
        degree of ``degree``. ``"spanning_tree"`` is the tree of least total distance.
    degree : int, or one for each node
        The spanning tree ignores it.
    radius : float
        For ``"epsilon"``, in place of ``degree``.
    metric : d × d matrix, default the identity
        The squared distance is (x − y)ᵀ ``metric`` (x − y). It need not be positive.
    """
    if rule not in RULES:
        raise InputError(f"Unknown connectivity rule {rule!r}. Choose from {', '.join(RULES)}.")
    distances = squared_distances(_check_points(points), metric)
    n = len(distances)
    if radius is not None:
        if rule != "epsilon" or degree is not None or not radius >= 0:
            raise InputError('radius must be 0 or more, with rule="epsilon" and no degree.')
        links = np.argwhere(np.triu(distances <= radius**2, 1))
    else:
        degrees = np.zeros(n, int) if rule == "spanning_tree" else _check_degrees(degree, n, rule)
        links = implied_links(distances, rule, degrees)
    return adjacency_of(links, n, directed=rule == "knn")


def check_undirected(links: sparse.csr_array, needed_by: str) -> None:
    linked = links > 0
    starts, ends = (linked > linked.T).nonzero()
    if len(starts):
        raise InputError(
            f"{needed_by} needs an undirected graph, but node {starts[0]} links to node {ends[0]} "
            "and not the other way. Pass A + A.T to ignore direction."
        )


def squared_distances(points: np.ndarray, metric: Any = None) -> np.ndarray:
    """All n × n squared distances, summed from differences so that near pairs keep their digits."""
    n, d = points.shape
    mapped = points
    if metric is not None:
        metric = np.asarray(metric.toarray() if sparse.issparse(metric) else metric, dtype=float)
        if metric.shape != (d, d) or not np.isfinite(metric).all():
            raise InputError(f"metric must be a finite {d} × {d} matrix, a row a feature.")
        mapped = (points - points[0]) @ metric
    distances = np.zeros((n, n))
    for plain, weighted in zip(points.T, mapped.T, strict=True):
        distances += np.subtract.outer(plain, plain) * np.subtract.outer(weighted, weighted)
    if not np.isfinite(distances).all():
        raise InputError("The points are too far apart to square their distances. Rescale them.")
    return distances


def implied_links(distances: np.ndarray, rule: str, degrees: np.ndarray) -> np.ndarray:
    """The rule's links, a row each: i < j, or i → j for nearest neighbours."""
    if rule == "b_matching":
        return cheapest_b_matching(distances, degrees)
    if rule == "spanning_tree":
        return _cheapest_tree(distances)
    n = len(distances)
    if rule == "epsilon":
        pairs = np.column_stack(np.triu_indices(n, 1))
        return pairs[np.argsort(distances[*pairs.T], kind="stable")[: degrees.sum() // 2]]
    nearest = np.argsort(distances + np.diag(np.full(n, np.inf)), axis=1, kind="stable")
    nodes, ranks = np.nonzero(np.arange(n) < degrees[:, None])
    return np.column_stack([nodes, nearest[nodes, ranks]])


def adjacency_of(links: np.ndarray, n: int, *, directed: bool) -> sparse.csr_array:
    arcs = links if directed else np.vstack([links, links[:, ::-1]])
    return sparse.csr_array((np.ones(len(arcs)), arcs.T.astype(np.int32)), shape=(n, n))


def links_of(adjacency: Any, *, directed: bool) -> np.ndarray:
    arcs = np.column_stack(adjacency.nonzero())
    return arcs if directed else arcs[arcs[:, 0] < arcs[:, 1]]


def _cheapest_tree(distances: np.ndarray) -> np.ndarray:
    """Prim's algorithm. SciPy's would read a distance of zero as a missing pair."""
    n = len(distances)
    nearest = np.zeros(n, dtype=np.intp)
    reach = np.full(n, np.inf)
    outside = np.ones(n, dtype=bool)
    newest = 0
    for _ in range(n - 1):
        outside[newest], reach[newest] = False, np.inf
        closer = outside & (distances[newest] < reach)
        reach[closer], nearest[closer] = distances[newest, closer], newest
        newest = int(reach.argmin())
    return np.sort(np.column_stack([np.arange(1, n), nearest[1:]]), axis=1)


def _check_points(points: Any) -> np.ndarray:
    try:
        matrix: Any = points if sparse.issparse(points) else np.asarray(points, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"points must be a matrix of numbers ({error}).") from error
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"points must have a row for each node, but its shape is {matrix.shape}.")
    if matrix.shape[0] > MAX_NODES:
        raise InputError(
            f"connect compares all pairs, so its limit is {MAX_NODES:,} points; "
            f"there are {matrix.shape[0]:,}."
        )
    dense = matrix.toarray().astype(float) if sparse.issparse(matrix) else matrix
    bad = np.argwhere(~np.isfinite(dense))
    if len(bad):
        row, column = bad[0]
        raise InputError(f"points[{row}, {column}] is {dense[row, column]}. Fill or drop it.")
    return dense


def _check_degrees(degree: Any, n: int, rule: str) -> np.ndarray:
    given = np.asarray(degree)
    if given.dtype.kind not in "iuf" or given.shape not in [(), (n,)]:
        raise InputError(f"The {rule} rule needs degree: one number, or one for each of {n} nodes.")
    bad = given[~np.isin(given, np.arange(n))]
    if bad.size:
        raise InputError(
            f"Among {n} nodes a degree is a whole number from 0 to {n - 1}, not {bad[0]}."
        )
    degrees = np.broadcast_to(given, n).astype(np.intp)
    if rule == "b_matching":
        if degrees.sum() % 2:
            raise InputError(
                f"The degrees sum to {degrees.sum()}, but every link has two ends, so the sum "
                "must be even. Change the degree or the number of nodes by one."
            )
        if not _is_graphical(degrees):
            raise InputError("No graph has these degrees: the largest need more partners.")
    return degrees


def _is_graphical(degrees: np.ndarray) -> bool:
    """The Erdős–Gallai test: the k largest degrees fit among themselves and the rest."""
    falling = np.sort(degrees)[::-1]
    return all(
        falling[:k].sum() <= k * (k - 1) + np.minimum(falling[k:], k).sum()
        for k in range(1, falling[0] + 1)
    )
