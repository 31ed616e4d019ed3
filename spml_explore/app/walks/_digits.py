"""Image retrieval on the digits: the walk's answers beside those of pixel distance."""

from typing import Any

import numpy as np

from spml_explore.data import Network

from .._content import Html, escape

_SIDE, _FULL_INK = 8, 16


def nearest_by_pixels(net: Network, seed: int, k: int) -> np.ndarray:
    distances = ((net.features - net.features[seed]) ** 2).sum(axis=1)
    distances[seed] = np.inf
    return np.argsort(distances, kind="stable")[:k]


def n_alike(net: Network, seed: int, images: Any) -> int:
    digits = net.attributes["digit"].to_numpy()
    return int((digits[images] == digits[seed]).sum())


def tiles(net: Network, seed: int, images: Any) -> Html:
    """The query, then the images: blue if they show its digit, and red if not."""
    digits = net.attributes["digit"].to_numpy()
    cells = []
    for rank, image in enumerate([seed, *images]):
        is_alike = digits[image] == digits[seed]
        ink = "currentColor" if image == seed else "#2b7bd1" if is_alike else "#d55e00"
        caption = "query" if image == seed else rank if is_alike else f"✗ {digits[image]}"
        name = escape(net.names[image])
        cells.append(
            f'<figure tabindex=0 data-pick="{name}" title="{name}">'
            f"{_picture(net.features[image], ink)}<figcaption>{caption}</figcaption></figure>"
        )
    return Html(f'<div class=tiles style="--tile:44px">{"".join(cells)}</div>')


def _picture(pixels: np.ndarray, ink: str) -> str:
    dots = "".join(
        f'<rect x="{at % _SIDE}" y="{at // _SIDE}" width="1" height="1" '
        f'opacity="{pixels[at] / _FULL_INK:.2f}"/>'
        for at in np.flatnonzero(pixels)
    )
    return f'<svg viewBox="0 0 8 8" fill="{ink}" shape-rendering="crispEdges">{dots}</svg>'
