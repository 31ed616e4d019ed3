"""Gram matrices of the methods that the path kernels are compared with."""

import networkx as nx
import numpy as np
from numba import njit
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from scipy import sparse

STOP_PROBABILITY = 0.1
WALK_STEPS = 60
MIN_SUPPORT = 0.03
MAX_PATTERN_ATOMS = 10


def _unit_diagonal(gram):
    lengths = np.sqrt(gram.diagonal())
    return gram / np.outer(lengths, lengths)


def morgan(molecules, *, counts):
    """Radius 2, unfolded: MinMax on counts, or Tanimoto on presence."""
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    columns, rows, units = {}, [], []
    for row, molecule in enumerate(molecules):
        found = generator.GetSparseCountFingerprint(molecule).GetNonzeroElements()
        for feature, count in found.items():
            for unit in range(count if counts else 1):  # MinMax is Tanimoto on unary counts
                rows.append(row)
                units.append(columns.setdefault((feature, unit), len(columns)))
    present = sparse.csr_array((np.ones(len(rows)), (rows, units)))
    both = (present @ present.T).toarray()
    return both / (both.diagonal()[:, None] + both.diagonal() - both)


def as_networkx(molecule):
    graph = nx.Graph()
    for atom in molecule.GetAtoms():
        graph.add_node(atom.GetIdx(), label=atom.GetAtomicNum())
    for bond in molecule.GetBonds():
        graph.add_edge(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), label=int(bond.GetBondType()))
    return graph


def frequent_patterns(molecules):
    """The cosine of which frequent subgraphs occur. gSpan mines them, and sees no labels."""
    from fast_gspan import FastgSpan

    miner = FastgSpan(
        min_support=int(np.ceil(MIN_SUPPORT * len(molecules))),
        max_num_vertices=MAX_PATTERN_ATOMS,
        num_threads=1,
    )
    patterns = miner.run_from_graphs([as_networkx(molecule) for molecule in molecules])
    present = np.zeros((len(molecules), len(patterns) + 1))
    present[:, -1] = 1  # the empty pattern, so that no vector is zero
    for column, holders in enumerate(patterns.graph_ids):
        present[list(holders), column] = 1
    return _unit_diagonal(present @ present.T)


def _walkable(molecule):
    """Elements, each atom's chance of stopping, and arcs (from, to, labels) with their chances."""
    elements = np.array([atom.GetAtomicNum() for atom in molecule.GetAtoms()])
    orders = Chem.GetAdjacencyMatrix(molecule, useBO=True, force=True)
    degrees = np.count_nonzero(orders, axis=1)
    starts, ends = orders.nonzero()
    labels = (2 * orders[starts, ends]).astype(int) << 16 | elements[starts] << 8 | elements[ends]
    stops = np.where(degrees > 0, STOP_PROBABILITY, 1.0)
    arcs = np.column_stack([starts, ends, labels])
    return elements, stops, arcs, (1 - STOP_PROBABILITY) / degrees[starts]


@njit(cache=True)
def _same_walk(elements, stops, arcs, chances, elements2, stops2, arcs2, chances2):
    matches = [
        (arcs[a, 0], arcs2[b, 0], arcs[a, 1], arcs2[b, 1], chances[a] * chances2[b])
        for a in range(len(arcs))
        for b in range(len(arcs2))
        if arcs[a, 2] == arcs2[b, 2]
    ]
    both_stop = stops[:, None] * stops2[None, :]
    agree = both_stop  # the chance that walks from two atoms go on to read the same labels
    for _ in range(WALK_STEPS):
        longer = both_stop.copy()
        for start, start2, end, end2, chance in matches:
            longer[start, start2] += chance * agree[end, end2]
        agree = longer
    return (agree * (elements[:, None] == elements2[None, :])).mean()


def marginalised(molecules):
    """Kashima, Tsuda and Inokuchi's kernel: the chance that two random walks read alike."""
    graphs = [_walkable(molecule) for molecule in molecules]
    gram = np.empty((len(graphs), len(graphs)))
    for i, graph in enumerate(graphs):
        gram[i, : i + 1] = gram[: i + 1, i] = [_same_walk(*graph, *g) for g in graphs[: i + 1]]
    return _unit_diagonal(gram)
