"""One molecule, picked or typed: its prediction, its neighbours and the paths that they share."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spml_explore import data
from spml_explore import molecules as methods
from spml_explore.data import InputError
from spml_explore.plots.molecules import draw_shared_paths

from .._content import Html, Options, Table, escape
from ._settings import TYPED, MoleculeSettings
from ._study import Study

if TYPE_CHECKING:
    from spml_explore.molecules import SharedPaths

N_NEIGHBOURS = 6


class _TypedLabels(dict[str, str]):
    def __missing__(self, value: str) -> str:
        return value.removeprefix(TYPED)


class NamesOrSmiles(Options):
    """Finds names, and takes anything else for a SMILES."""

    @cached_property
    def labels(self) -> dict[str, str]:
        return _TypedLabels({name: name for name in self.values})

    def matches(self, query: str) -> list[str]:
        names, text = super().matches(query), query.strip()
        if not text or text in self.labels or (names and _parsed(text) is None):
            return names
        return [TYPED + text, *names]


def _parsed(text: str) -> Any:
    try:
        return data.Molecules(text)[0]
    except InputError:
        return None


@dataclass(frozen=True, eq=False)
class Inspection:
    name: str
    molecule: Any
    position: int | None  # in the set; None if it was typed
    point: np.ndarray  # on the map
    prediction: Any
    neighbours: pd.DataFrame  # position, name, label and similarity, nearest first
    depth: int

    def shared_with(self, rank: int) -> "SharedPaths":
        other = self.neighbours.molecule.iloc[rank]
        return methods.shared_paths(self.molecule, other, depth=self.depth)


def inspect(study: Study, settings: MoleculeSettings) -> Inspection:
    labelled, wanted = study.labelled, settings.molecule
    name, molecule, position = wanted.removeprefix(TYPED), None, None
    if wanted.startswith(TYPED):
        try:
            molecule = data.Molecules(name)[0]
        except InputError as error:
            raise InputError(
                f"Nothing here is named {name[:60]!r}, and as a SMILES {error.__context__}."
            ) from None
    elif wanted and wanted not in labelled.names:
        molecule = _parsed(wanted)  # or else it is a name from another set

    if molecule is None:
        position = labelled.names.index(wanted) if wanted in labelled.names else 0
        name, molecule = labelled.names[position], labelled.molecules[position]
        held_out = study.evaluations[settings.kernel, settings.depth, settings.classifier]
        point, prediction = study.points[position], held_out.predictions[position]
    else:
        similarities = study.kernel.transform(data.Molecules(molecule, names=[name]))
        point = study.projection.transform(similarities)[0]
        prediction = study.model.predict(similarities)[0]

    found = study.kernel.search(molecule, k=N_NEIGHBOURS + 1)
    found = found[found.position != position].head(N_NEIGHBOURS)
    neighbours = found.assign(
        name=[labelled.names[i] for i in found.position],
        molecule=[labelled.molecules[i] for i in found.position],
        label=[labelled.label_names[x] for x in labelled.molecules.labels[found.position]],
    )
    return Inspection(name, molecule, position, point, prediction, neighbours, settings.depth)


def _figure(svg: str, name: str, caption: str, attributes: str = "") -> str:
    return (
        f'<figure {attributes}><div role=img aria-label="Structure of {escape(name)}">{svg}</div>'
        f'<figcaption><b title="{escape(name)}">{escape(name)}</b>'
        f"<span class=muted>{escape(caption)}</span></figcaption></figure>"
    )


def pair_markup(study: Study, inspection: Inspection, rank: int, shared: "SharedPaths") -> Html:
    words, other = study.labelled.label_names, inspection.neighbours.iloc[rank]
    caption = f"predicted {words[inspection.prediction]}"
    if inspection.position is not None:
        truth = study.labelled.molecules.labels[inspection.position]
        verdict = "rightly" if truth == inspection.prediction else "wrongly"
        caption = f"{words[truth]}; predicted {verdict}"
    first, second = draw_shared_paths(shared, size=(320, 250))
    return Html(
        f"<div class=spml-drawings>{_figure(first, inspection.name, caption)}"
        f"{_figure(second, other['name'], f'{other.label}; {other.similarity:.2f} alike')}</div>"
    )


def gallery_markup(inspection: Inspection, chosen: int) -> Html:
    figures = [
        _figure(
            draw_shared_paths(inspection.shared_with(rank), size=(240, 210))[1],
            other.name,
            f"{other.label}; {other.similarity:.2f}",
            f'tabindex=0 data-pick="{escape(other.name)}"' + " class=marked" * (rank == chosen),
        )
        for rank, other in enumerate(inspection.neighbours.itertuples())
    ]
    return Html(f"<div class=spml-drawings>{''.join(figures)}</div>")


def neighbour_table(inspection: Inspection, chosen: int) -> Html:
    """Each label stands under its name, so that the narrow card cuts neither."""
    rows = "".join(
        f'<tr tabindex=0 data-pick="{escape(other.name)}"{" class=marked" * (rank == chosen)}>'
        f'<td style="line-height: 1.15; padding-block: 2px"><div>{escape(other.name)}</div>'
        f"<small class=muted>{escape(other.label)}</small></td>"
        f"<td class=number>{other.similarity:.2f}</td></tr>"
        for rank, other in enumerate(inspection.neighbours.itertuples())
    )
    return Html(f"<table><tbody>{rows}</tbody></table>")


def common_paths(shared: "SharedPaths") -> Table | str:
    return _path_table(shared.paths[shared.paths.shared])


def different_paths(shared: "SharedPaths") -> Table | str:
    paths = shared.paths[shared.paths["first"] != shared.paths["second"]]
    return _path_table(paths.sort_values("bonds", kind="stable"))


def _path_table(paths: pd.DataFrame) -> Table | str:
    table = paths[["path", "first", "second"]].set_axis(["path", "left", "right"], axis=1)
    return Table(table) if len(table) else "There are none at this depth."
