"""The Columns view: the role of each column, what it holds, and how the data was read."""

from typing import Any

import numpy as np
import pandas as pd

from spml_explore.data import Network
from spml_explore.data._report import count_of
from spml_explore.data._roles import ROLES, guess_roles, notes_apart_from_roles, value_counts
from spml_explore.data._values import cell_text

from .._content import Form, Question, Table
from .._files import report_list
from .._layout import Card, View
from .._network_files import FileSettings, network_samples

_MAX_COLUMNS = 100
_PREVIEW_VALUES = 8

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

WHAT_TO_BRING: dict[str, Any] = {
    "roles": Form([]),
    "columns.note": "",
    "columns": "Each column of your node table will appear here, with the role guessed for it.",
    **network_samples("preview", "report"),
}


def draw_columns(settings: FileSettings, net: Network) -> dict[str, Any]:
    contents: dict[str, Any] = {
        "preview": _preview(net),
        "report.note": _size_and_weights(net),
        "report": report_list(notes_apart_from_roles(net.report)),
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
