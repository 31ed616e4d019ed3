"""Slow, obvious twins of the molecule methods."""

from collections import Counter

import numpy as np
from rdkit import Chem

SIGNS = {"SINGLE": "-", "DOUBLE": "=", "TRIPLE": "#", "AROMATIC": ":"}


def random_graph(random, n_atoms, n_bonds, elements="CNO"):
    """Any labelled graph, with no regard for valence."""
    graph = Chem.RWMol()
    for element in random.choice(list(elements), n_atoms):
        graph.AddAtom(Chem.Atom(str(element)))
    pairs = [(a, b) for a in range(n_atoms) for b in range(a)]
    for index in random.permutation(len(pairs))[:n_bonds]:
        graph.AddBond(*pairs[index], Chem.BondType.names[random.choice(["SINGLE", "DOUBLE"])])
    return graph.GetMol()


def trails(molecule, depth):
    """Each path once, whichever end it is read from, as (text, atoms, bonds)."""
    found = {}

    def extend(atoms, bonds, words):
        key = min((atoms, bonds), (atoms[::-1], bonds[::-1]))
        found[key] = (min("".join(words), "".join(words[::-1])), atoms, bonds)
        here = molecule.GetAtomWithIdx(atoms[-1])
        for bond in here.GetBonds() if len(bonds) < depth else []:
            there = bond.GetOtherAtom(here)
            if bond.GetIdx() not in bonds and there.GetSymbol() != "H":
                step = [SIGNS[bond.GetBondType().name], there.GetSymbol()]
                extend((*atoms, there.GetIdx()), (*bonds, bond.GetIdx()), words + step)

    for atom in molecule.GetAtoms():
        if atom.GetSymbol() != "H":
            extend((atom.GetIdx(),), (), [atom.GetSymbol()])
    return list(found.values())


def path_counts(molecule, depth):
    return Counter(text for text, _, _ in trails(molecule, depth))


def minmax(a, b):
    return (a & b).total() / (a | b).total() if a or b else 1.0


def tanimoto(a, b):
    return minmax(Counter(set(a)), Counter(set(b)))


def hybrid(a, b, theta):
    present = tanimoto(np.flatnonzero(a), np.flatnonzero(b))
    absent = tanimoto(np.flatnonzero(a == 0), np.flatnonzero(b == 0))
    return ((2 - theta) * present + (1 + theta) * absent) / 3


def voted_score(gram, signs, order, n_epochs, row):
    """The score of a new example whose similarities are ``row``."""
    mistakes, score = [], 0
    for example in list(order) * n_epochs:
        if signs[example] * sum(signs[m] * gram[m, example] for m in mistakes) <= 0:
            mistakes.append(example)
        score += np.sign(sum(signs[m] * row[m] for m in mistakes))
    return score
