"""The user's own files: their settings, how they are read, and the view of their columns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from spml_explore.data import AttributeEncoder, InputError, Network, read_network
from spml_explore.data._roles import ROLES, notes_apart_from_roles

from .._content import Form, Html, Question, Table, escape
from .._layout import Card, View
from .._settings import Settings, choice, form, number, text, upload
from .._sources import YOUR_FILE
from .._worker import Waiting

_MAX_COLUMNS = 100
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 10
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
        Card("preview", "The first nodes"),
        Card("report", "How the data was read"),
    ),
    columns=(2, 3),
)

_WHAT_TO_BRING = {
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
    if len(settings.links_file) > 2:
        raise InputError("Choose one file of links and at most one of nodes.")
    return (
        settings.links_file
        if len(settings.links_file) == 2
        else (*settings.links_file, *settings.nodes_file)
    )


def read_files(settings: FileSettings) -> Network:
    if not settings.links_file:
        raise Waiting(
            "Choose a file of links, and a table of the nodes.", **_WHAT_TO_BRING, roles=Form([])
        )
    return read_network(*(file.open() for file in _files(settings)), **_reading_options(settings))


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
        "preview": lambda: _preview(net),
        "preview.note": f"{len(net):,} nodes and {net.n_links:,} links in all.",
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
    guesses = AttributeEncoder.guess_roles(net.attributes.iloc[:, :_MAX_COLUMNS])
    return [
        Question(column, ROLES, unanswered=f"{role} (guessed)", note=reason[0].upper() + reason[1:])
        for column, role, reason in guesses.itertuples()
    ]


def _preview(net: Network) -> Table:
    first = net.attributes.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    # As text, so that a year is not rounded to three digits.
    shown = first.astype(str).where(first.notna())
    if "id" not in shown:
        shown.insert(0, "id", first.index)
    return Table(shown)
