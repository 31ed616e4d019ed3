"""Fingerprints and Gram matrices against RDKit's.

RDKit's Gram matrix is timed on every 20th row and scaled up, or whole with ``--full``.
"""

import sys
import time

from rdkit import DataStructs
from rdkit.Chem import rdFingerprintGenerator

from spml_explore.data import load_dataset
from spml_explore.molecules import PathFingerprint, PathKernel

from ._measure import print_table, seconds

DEPTH = 8
ROW_STEP = 20


def rdkit_gram_seconds(fingerprints, step):
    """The lower triangle only, which is all that a symmetric matrix needs."""
    rows = range(step // 2, len(fingerprints), step)

    def triangle():
        for row in rows:
            DataStructs.BulkTanimotoSimilarity(fingerprints[row], fingerprints[: row + 1])

    pairs = len(fingerprints) * (len(fingerprints) + 1) / 2
    return seconds(triangle, repeats=1) * pairs / sum(row + 1 for row in rows)


def against_rdkit(step):
    molecules = list(load_dataset("nci-1"))
    kernel = PathKernel("minmax", depth=DEPTH)
    fingerprint = PathFingerprint(depth=DEPTH)
    kernel.fit_transform(molecules[:5]), fingerprint.fit_transform(molecules[:5])

    def row(job, ours, theirs):
        return [job, f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.0f}×"]

    generator = rdFingerprintGenerator.GetRDKitFPGenerator(maxPath=DEPTH, branchedPaths=False)
    start = time.perf_counter()
    theirs = [generator.GetSparseCountFingerprint(molecule) for molecule in molecules]
    their_counting = time.perf_counter() - start
    yield row("Path counts", seconds(lambda: fingerprint.fit_transform(molecules)), their_counting)

    # RDKit's matrix starts from finished fingerprints. Ours is also shown from molecules.
    their_gram = rdkit_gram_seconds(theirs, step)
    whole = seconds(lambda: kernel.fit_transform(molecules))
    gram = seconds(lambda: kernel._normalise(kernel._index.overlaps(), kernel._index.sizes))
    yield row("MinMax Gram matrix, from counts", gram, their_gram)
    yield row("Both, from molecules", whole, their_counting + their_gram)


def main():
    step = 1 if "--full" in sys.argv else ROW_STEP
    print(f"nci-1 at depth {DEPTH}. RDKit's matrix is timed on 1 row in {step}.")
    print_table(["Job", "Ours, s", "RDKit, s", "Ratio"], against_rdkit(step))


if __name__ == "__main__":
    main()
