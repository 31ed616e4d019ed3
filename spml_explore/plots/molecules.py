"""Kernels compared, molecules mapped, and molecules drawn with the paths that they share."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor, rdFingerprintGenerator
from rdkit.Chem.Draw import rdMolDraw2D
from scipy.linalg import orthogonal_procrustes

from ._theme import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, VIOLET, as_label, themed

if TYPE_CHECKING:
    from spml_explore.molecules import KernelEvaluation, SharedPaths

__all__ = ["draw_shared_paths", "plot_accuracy_by_depth", "plot_kernel_map", "plot_roc"]

_KERNELS = {
    "tanimoto": ("Tanimoto", GREEN, "square"),
    "minmax": ("MinMax", BLUE, "circle"),
    "hybrid": ("Hybrid", PINK, "diamond"),
}
_BASELINE = {"color": GREY, "width": 1.2, "dash": "dash"}
_MAX_DRAWN = 400


def _kernel_trace(kind: str, **trace: Any) -> dict[str, Any]:
    name, colour, symbol = _KERNELS.get(kind, (as_label(kind), None, "circle"))
    style = {"line": {"color": colour, "width": 2}, "marker": {"symbol": symbol, "size": 6}}
    return {"type": "scatter", "name": name, **style, **trace}


def plot_roc(evaluations: Mapping[str, "KernelEvaluation"]) -> go.Figure:
    """Held-out ROC curves, from ``{kind: evaluate_kernel(…)}``, beside the diagonal of chance."""
    chance = {"x": [0, 1], "y": [0, 1], "mode": "lines", "line": _BASELINE, "hoverinfo": "skip"}
    curves = [
        _kernel_trace(
            kind,
            x=evaluation.roc.false_positive_rate,
            y=evaluation.roc.true_positive_rate,
            mode="lines",
            hovertemplate=f"%{{y:.0%}} found at %{{x:.0%}} false alarms; AUC {evaluation.auc:.3f}",
        )
        for kind, evaluation in evaluations.items()
    ]
    return themed(
        [{**chance, "showlegend": False}, *curves],
        xaxis={"title": "false positive rate", "range": [-0.01, 1]},
        yaxis={"title": "true positive rate", "range": [0, 1.02]},
        legend={"orientation": "v", "x": 1, "xanchor": "right", "y": 0.02},
        showlegend=True,
    )


def plot_accuracy_by_depth(
    table: pd.DataFrame, *, baseline: float, selected: int | None = None
) -> go.Figure:
    """A line a kernel, from the columns ``kind``, ``depth`` and ``accuracy``.

    ``baseline`` is the accuracy of the commoner label, and ``selected`` a depth to mark.
    """
    lines = [
        _kernel_trace(
            str(kind),
            x=rows.depth.tolist(),
            y=rows.accuracy.tolist(),
            customdata=rows.depth.tolist(),
            mode="lines+markers",
            hovertemplate="%{y:.1%} at depth %{x}",
        )
        for kind, rows in table.sort_values("depth", kind="stable").groupby("kind", sort=False)
    ]
    guess = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": baseline, "y1": baseline}
    label = {"text": "the commoner label", "textposition": "end", "yanchor": "bottom"}
    shapes = [{**guess, "line": _BASELINE, "label": {**label, "font": {"size": 10, "color": GREY}}}]
    if selected is not None:
        band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
        look = {"fillcolor": GREY, "opacity": 0.15, "line": {"width": 0}}
        shapes.append({**band, **look, "x0": selected - 0.35, "x1": selected + 0.35})
    low, high = min(baseline, table.accuracy.min()), max(baseline, table.accuracy.max())
    return themed(
        lines,
        xaxis={
            "title": "depth (bonds in the longest path)",
            "range": [-0.5, max(table.depth.max(), 10) + 0.5],
            "dtick": 2,
            "zeroline": False,
        },
        yaxis={"title": "accuracy", "tickformat": ".0%", "range": [low - 0.02, high + 0.03]},
        shapes=shapes,
        legend={"font": {"size": 10}},
        showlegend=True,
    )


def plot_kernel_map(
    points: np.ndarray,
    labels: Sequence[Any],
    *,
    names: Sequence[str],
    label_names: Mapping[Any, str] | None = None,
    selected: Sequence[float] | None = None,
    neighbours: Sequence[int] = (),
) -> go.Figure:
    """Molecules at their first two kernel-PCA coordinates, coloured by one of two labels.

    ``selected`` is a place to mark with a star, joined to the positions in ``neighbours``.
    """
    points, label_array = np.round(points, 4), np.asarray(labels)
    size = float(np.clip(90 / np.sqrt(len(points)), 4, 9))
    traces: list[dict[str, Any]] = []
    looks = zip(np.unique(label_array), (VIOLET, ORANGE), ("circle", "diamond"), strict=False)
    for label, colour, symbol in looks:
        members = np.flatnonzero(label_array == label).tolist()
        traces.append(
            {
                "x": points[members, 0],
                "y": points[members, 1],
                "mode": "markers",
                "name": as_label((label_names or {}).get(label, label), 24),
                "marker": {"color": colour, "symbol": symbol, "size": size, "opacity": 0.7},
                "customdata": [names[i] for i in members],
                "text": [as_label(names[i], 40) for i in members],
                "hovertemplate": "%{text}",
            }
        )
    if selected is not None:
        quiet = {"showlegend": False, "hoverinfo": "skip"}
        x, y = ([v for i in neighbours for v in (selected[a], points[i, a], None)] for a in (0, 1))
        star = {"symbol": "star", "size": 15, "color": RED}
        traces += [
            {"x": x, "y": y, "mode": "lines", "line": {"color": RED, "width": 1}, **quiet},
            {"x": [selected[0]], "y": [selected[1]], "mode": "markers", "marker": star, **quiet},
        ]
    axis = {"showticklabels": False, "showgrid": False, "zeroline": False}
    return themed(
        traces,
        xaxis={"title": "component 1", **axis},
        yaxis={"title": "component 2", **axis},
        legend={"itemsizing": "constant", "font": {"size": 10}},
    )


def draw_shared_paths(
    shared: "SharedPaths", *, size: tuple[int, int] = (340, 240)
) -> tuple[str, str]:
    """The two molecules as SVG, each bond shaded by how many paths through it the other shares.

    Lines take the colour of the surrounding text. Show one with ``IPython.display.SVG``.
    """
    if max(map(len, shared.atom_shares + shared.bond_shares)) > _MAX_DRAWN:
        notice = (  # laying it out could take minutes
            f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {size[0]} {size[1]}'>"
            "<text x='50%' y='50%' text-anchor='middle' fill='currentColor'>"
            f"Not drawn: one has over {_MAX_DRAWN} atoms or bonds</text></svg>"
        )
        return notice, notice
    flats = [_laid_out(molecule) for molecule in shared.molecules]
    _turn_to_match(flats[1], flats[0])
    sides = zip(flats, shared.atom_shares, shared.bond_shares, strict=True)
    first, second = (_draw(*side, size) for side in sides)
    return first, second


def _laid_out(molecule: Chem.Mol) -> Chem.Mol:
    flat = Chem.Mol(molecule)
    flat.UpdatePropertyCache(strict=False)
    Chem.GetSymmSSSR(flat)
    rdDepictor.Compute2DCoords(flat)  # a file's own coordinates may be 3D, or all zero
    return flat


def _unique_surroundings(molecule: Chem.Mol) -> dict[int, int]:
    """The atom at the centre of each neighbourhood that occurs only once."""
    found = rdFingerprintGenerator.AdditionalOutput()
    found.AllocateBitInfoMap()
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2, includeRingMembership=False)
    generator.GetSparseCountFingerprint(molecule, additionalOutput=found)
    places: Any = found.GetBitInfoMap()
    return {code: centres[0][0] for code, centres in places.items() if len(centres) == 1}


def _turn_to_match(moving: Chem.Mol, fixed: Chem.Mol) -> None:
    """Rotate or flip a drawing so that the parts in common lie the same way in both."""
    ours, theirs = _unique_surroundings(moving), _unique_surroundings(fixed)
    pairs = np.array(sorted({(ours[code], theirs[code]) for code in ours.keys() & theirs.keys()}))
    if len(pairs) < 3:
        return
    places = moving.GetConformer().GetPositions()
    own, target = places[pairs[:, 0], :2], fixed.GetConformer().GetPositions()[pairs[:, 1], :2]
    turn, _ = orthogonal_procrustes(own - own.mean(axis=0), target - target.mean(axis=0))
    places[:, :2] = places[:, :2] @ turn
    moving.GetConformer().SetPositions(places)


def _shades(shares: np.ndarray) -> dict[int, tuple[float, ...]]:
    blue = [part / 255 for part in hex_to_rgb(SKY)]
    return {i: (*blue, 0.8 * share) for i, share in enumerate(shares.tolist()) if share > 0}


def _draw(flat: Chem.Mol, atoms: np.ndarray, bonds: np.ndarray, size: tuple[int, int]) -> str:
    drawer = rdMolDraw2D.MolDraw2DSVG(*size)
    options: Any = drawer.drawOptions()
    options.useBWAtomPalette()  # colour is kept for the shading
    options.clearBackground = False
    options.prepareMolsBeforeDrawing = False
    options.bondLineWidth = 1.3
    options.highlightBondWidthMultiplier = 20
    options.baseFontSize = 0.8
    options.padding = 0.04
    options.fixedBondLength = 36
    with rdBase.BlockLogs():
        try:
            ready = rdMolDraw2D.PrepareMolForDrawing(flat, addChiralHs=False)
        except ValueError:  # aromatic bonds from a TU file may have no Kekulé form
            ready = rdMolDraw2D.PrepareMolForDrawing(flat, kekulize=False, addChiralHs=False)
    # An atom is shaded only if none of its bonds is, as at depth 0 or for an ion.
    is_bare = [not any(bonds[b.GetIdx()] for b in atom.GetBonds()) for atom in flat.GetAtoms()]
    atom_shades, bond_shades = _shades(atoms * is_bare), _shades(bonds)
    drawer.DrawMolecule(ready, list(atom_shades), list(bond_shades), atom_shades, bond_shades)
    drawer.FinishDrawing()
    svg = drawer.GetDrawingText()
    return re.sub(r"#000000\b", "currentColor", svg[svg.index("<svg") :])
