"""Links as a file lists them, and their merging into an adjacency matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ._errors import InputError
from ._report import Report, count_of, some_of

MAX_NODES = 2_000_000


@dataclass(frozen=True)
class LinkOptions:
    """The options of ``read_network``. None leaves a choice to the reader."""

    directed: bool | None = None
    source: str | int | None = None
    target: str | int | None = None
    weight: str | int | bool | None = None
    node_id: str | int | None = None
    min_weight: float | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.min_weight is not None and not 0 <= self.min_weight < np.inf:
            raise InputError(f"The least link weight must be 0 or more, not {self.min_weight}.")


@dataclass
class Links:
    name: str
    ids: list[str]
    sources: np.ndarray  # positions in ids
    targets: np.ndarray
    weights: np.ndarray
    # Whether the file calls each link one-way; None if it does not say.
    one_way: np.ndarray | None = None
    unlabelled: bool = False  # the ids only number a matrix's rows

    def __post_init__(self) -> None:
        check_node_count(self.name, len(self.ids))

    @cached_property
    def id_set(self) -> set[str]:
        return set(self.ids)


def check_node_count(name: str, count: int) -> None:
    if count > MAX_NODES:
        raise InputError(f"{name} has {count:,} nodes, and the limit is {MAX_NODES:,}. Keep fewer.")


def merge_links(
    links: Links, positions: np.ndarray, ids: list[str], options: LinkOptions, report: Report
) -> tuple[sparse.csr_array, bool]:
    """The adjacency matrix, and whether it is directed. ``positions`` places each of links.ids."""
    sources, targets, weights = positions[links.sources], positions[links.targets], links.weights
    directed = _is_directed(links, options, report)
    if directed and links.one_way is not None:
        back = ~links.one_way & (sources != targets)
        sources, targets = np.r_[sources, targets[back]], np.r_[targets, sources[back]]
        weights = np.r_[weights, weights[back]]
    elif not directed:
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    if zeros := int((weights == 0).sum()):
        report.add(f"Skipped {count_of(zeros, 'link')} of weight 0.")
    adjacency = sparse.csr_array((weights, (sources, targets)), shape=(len(ids), len(ids)))
    adjacency.eliminate_zeros()
    if repeats := len(weights) - zeros - adjacency.nnz:
        way = "" if directed else ", in either direction,"
        report.add(f"Merged {count_of(repeats, 'repeated link')}{way} by adding up the weights.")
    if not adjacency.nnz:
        raise InputError(f"{links.name} holds no links. Each link needs two nodes.")
    if options.min_weight:
        _drop_weak(adjacency, options.min_weight, report)
    if (loops := np.flatnonzero(adjacency.diagonal())).size:
        report.add(
            f"Kept {count_of(len(loops), 'link')} from a node to itself "
            f"({some_of(ids[i] for i in loops)}). Learning ignores such links."
        )
    if not directed:
        adjacency = adjacency + sparse.triu(adjacency, k=1).T
    degrees = np.diff(adjacency.indptr) + np.bincount(adjacency.indices, minlength=len(ids))
    if (alone := np.flatnonzero(degrees == 0)).size:
        report.add(
            f"Kept {count_of(len(alone), 'node')} with no link ({some_of(ids[i] for i in alone)})."
        )
    return adjacency, directed


def _is_directed(links: Links, options: LinkOptions, report: Report) -> bool:
    if options.directed is not None:
        return bool(options.directed)
    if links.one_way is None:
        report.add("Read the links as undirected.")
        return False
    if links.one_way.any():
        mixed = "" if links.one_way.all() else " Its undirected links run both ways."
        report.add(f"Read the links as directed, as {links.name} has them.{mixed}")
    return bool(links.one_way.any())


def _drop_weak(adjacency: sparse.csr_array, min_weight: float, report: Report) -> None:
    weak = adjacency.data < min_weight
    if weak.all():
        raise InputError(
            f"No link weighs {min_weight:g} or more: the heaviest is {adjacency.data.max():g}. "
            "Lower the least weight."
        )
    report.add(f"Left out {weak.sum():,} of {len(weak):,} links, lighter than {min_weight:g}.")
    adjacency.data[weak] = 0
    adjacency.eliminate_zeros()
