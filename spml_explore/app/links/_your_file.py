"""The user's own files: their settings, how they are read, and the view of their columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spml_explore.data import InputError, Network, read_network
from spml_explore.data._node_tables import UnmatchedNodes
from spml_explore.data._report import count_of
from spml_explore.data._roles import ROLES, guess_roles, notes_apart_from_roles, value_counts
from spml_explore.data._values import cell_text

from .._content import Form, Html, Question, Table, escape
from .._layout import Card, View
from .._settings import Settings, choice, form, number, text, upload
from .._sources import YOUR_FILE
from .._worker import Waiting

_MAX_COLUMNS = 100
_PREVIEW_VALUES = 8
_DIRECTIONS = {"auto": "As the file says", "no": "Undirected", "yes": "Directed"}


def _is_your_file(settings: Any) -> bool:
    return bool(settings.network == YOUR_FILE)


def _column(label: str) -> Any:
    return text(label, hint="guessed", folded=True, when=_is_your_file)


@dataclass(frozen=True)
class FileSettings(Settings):
    links_file: tuple = upload(
        "Links", hint="CSV, Excel, GraphML, GEXF or GML.", many=True, when=_is_your_file
    )
    nodes_file: tuple = upload(
        "Nodes", hint="A row a node: its id and its attributes.", when=_is_your_file
    )
    least_weight: float = number(
        "Least link weight",
        0,
        0,
        10**12,
        0.01,
        help="Lighter links are left out. Repeated links add up.",
        when=_is_your_file,
    )
    direction: str = choice("Direction", _DIRECTIONS, folded=True, when=_is_your_file)
    source_column: str = _column("Source column")
    target_column: str = _column("Target column")
    weight_column: str = _column("Weight column")
    id_column: str = _column("Column of node ids")
    roles: dict = form("The role of each column", card="columns")


COLUMNS_VIEW = View(
    "columns",
    "Columns",
    ("columns preview", "columns report"),
    (
        Card("columns", "What each column is", "Change any guess, and the model learns again."),
        Card("preview", "What the columns hold"),
        Card("report", "How the data was read"),
    ),
    columns=(2, 3),
)

_WHAT_TO_BRING: dict[str, Any] = {
    "roles": Form([]),
    "columns.note": "",
    "columns": "Each column of your node table will appear here, with the role guessed for it.",
    "preview.title": "Links: a row for each",
    "preview.note": "Weights are optional. An adjacency matrix also works.",
    "preview": Table(
        pd.DataFrame(
            {"source": ["p1", "p1", "p2"], "target": ["p2", "p3", "p3"], "weight": ["4", "1", "2"]}
        )
    ),
    "report.title": "Nodes: a row for each",
    "report.note": "Categories, numbers, dates, free text and blanks are all fine.",
    "report": Table(
        pd.DataFrame(
            {
                "id": ["p1", "p2", "p3"],
                "team": ["Sales", "Design", "Sales"],
                "age": ["34", "", "51"],
                "joined": ["2021-03-14", "2019-11-02", "2015-06-30"],
            }
        )
    ),
}


def _reading_options(settings: FileSettings) -> dict[str, Any]:
    options = {
        "directed": {"auto": None, "no": False, "yes": True}[settings.direction],
        "source": settings.source_column.strip() or None,
        "target": settings.target_column.strip() or None,
        "weight": settings.weight_column.strip() or None,
        "node_id": settings.id_column.strip() or None,
        "min_weight": settings.least_weight or None,
    }
    return {name: value for name, value in options.items() if value is not None}


def _files(settings: FileSettings) -> tuple:
    """Links, then nodes. Both may be dropped in the first box: the reader tells them apart."""
    files = (*settings.links_file, *settings.nodes_file)
    if len(files) > 2:
        raise InputError("That makes more than two files. Keep one of links and one of nodes.")
    return files


def read_files(settings: FileSettings) -> Network:
    if not settings.links_file:
        raise Waiting("Choose a file of links, and a table of the nodes.", **_WHAT_TO_BRING)
    files = [file.open() for file in _files(settings)]
    try:
        return read_network(*files, **_reading_options(settings))
    except UnmatchedNodes as error:
        # A new pair of files arrives one at a time, so the first must stay.
        raise Waiting(str(error), **_WHAT_TO_BRING) from error


def reading_code(settings: FileSettings) -> str:
    links, *nodes = (repr(file.name) for file in _files(settings))
    options = [f"{name}={value!r}" for name, value in _reading_options(settings).items()]
    arguments = ", ".join([links, *(f"nodes={name}" for name in nodes), *options])
    return f"from spml_explore.data import read_network\n\nnet = read_network({arguments})"


def chosen_roles(settings: FileSettings, net: Network) -> dict[str, str]:
    """The user's overrides that apply to this network."""
    if net.features is not None:
        return {}
    return {
        column: role
        for column, role in settings.roles.items()
        if column in net.attributes.columns and role in ROLES
    }


def draw_columns(settings: FileSettings, net: Network) -> dict[str, Any]:
    notes = notes_apart_from_roles(net.report)
    items = "".join(f"<li>{escape(note)}</li>" for note in notes)
    contents: dict[str, Any] = {
        "preview": _preview(net),
        "report.note": _size_and_weights(net),
        "report": Html(f"<ul>{items}</ul>") if notes else "Nothing was skipped or merged.",
        "roles": Form([]),
        "columns.note": "",
    }
    if net.features is not None:
        contents["columns"] = (
            f"The model learns from {net.features.shape[1]:,} ready features, not from columns."
        )
    elif net.attributes.columns.empty:
        contents["columns"] = "The nodes have no attributes yet. Add a table of the nodes."
    else:
        contents["roles"] = Form(_role_questions(net))
        contents["columns.note"] = COLUMNS_VIEW.cards[0].note
        if net.attributes.shape[1] > _MAX_COLUMNS:
            contents["columns.note"] += f" These are the first {_MAX_COLUMNS} columns."
    return contents


def _role_questions(net: Network) -> list[Question]:
    guesses = guess_roles(net.attributes.iloc[:, :_MAX_COLUMNS])
    return [
        Question(column, ROLES, unanswered=f"{role} (guessed)", note=reason[0].upper() + reason[1:])
        for column, role, reason in guesses.itertuples()
    ]


def _preview(net: Network) -> Table:
    shown = net.attributes.iloc[:, :_MAX_COLUMNS]
    rows = [("(id)", ", ".join(net.ids[:_PREVIEW_VALUES]), len(net), 0)]
    for column, values in shown.items():
        first = ", ".join(cell_text(value) or "(blank)" for value in values.head(_PREVIEW_VALUES))
        rows.append((column, first[:300], len(value_counts(values)), values.isna().sum()))
    return Table(pd.DataFrame(rows, columns=["column", "first values", "distinct", "blank"]))


def _size_and_weights(net: Network) -> str:
    size = f"{count_of(len(net), 'node')} and {count_of(net.n_links, 'link')}."
    if not net.n_links or np.ptp(net.adjacency.data) == 0:
        return size
    least, median, most = np.quantile(net.adjacency.data, [0, 0.5, 1])
    return f"{size} Weights run from {least:g} to {most:g}, and their median is {median:g}."
