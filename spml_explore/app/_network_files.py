"""A user's own network, in any tab that takes one: its settings, and how it is read."""

from dataclasses import dataclass
from typing import Any

from spml_explore.data import InputError, Network, read_network
from spml_explore.data._node_tables import UnmatchedNodes
from spml_explore.data._roles import ROLES

from ._files import column, given, is_your_file, sample
from ._scripts import assignment
from ._settings import Settings, choice, form, number, upload
from ._worker import Waiting

_DIRECTIONS = {None: "As the file says", False: "Undirected", True: "Directed"}


@dataclass(frozen=True)
class FileSettings(Settings):
    links_file: tuple = upload(
        "Links", hint="CSV, Excel, GraphML, GEXF or GML.", many=True, when=is_your_file
    )
    nodes_file: tuple = upload(
        "Nodes", hint="A row a node: its id and its attributes.", when=is_your_file
    )
    least_weight: float = number(
        "Least link weight",
        0,
        0,
        10**12,
        0.01,
        help="Lighter links are left out. Repeated links add up.",
        when=is_your_file,
    )
    directed: bool | None = choice("Direction", _DIRECTIONS, folded=True, when=is_your_file)
    source_column: str = column("Source column")
    target_column: str = column("Target column")
    weight_column: str = column("Weight column")
    id_column: str = column("Column of node ids")
    roles: dict = form("The role of each column", card="columns")

    @property
    def reading(self) -> tuple:
        """Everything that the network read depends on."""
        return _files(self), _reading_options(self)


def _reading_options(settings: FileSettings) -> dict[str, Any]:
    return given(
        directed=settings.directed,
        source=settings.source_column,
        target=settings.target_column,
        weight=settings.weight_column,
        node_id=settings.id_column,
        min_weight=settings.least_weight or None,
    )


def _files(settings: FileSettings) -> tuple:
    """Links, then nodes. Both may be dropped in the first box: the reader tells them apart."""
    files = (*settings.links_file, *settings.nodes_file)
    if len(files) > 2:
        raise InputError("That makes more than two files. Keep one of links and one of nodes.")
    return files


def read_files(settings: FileSettings, what_to_bring: dict[str, Any]) -> Network:
    """The network. Until there is one, the cards show ``what_to_bring``."""
    if not settings.links_file:
        raise Waiting("Choose a file of links, and a table of the nodes.", **what_to_bring)
    files = [file.open() for file in _files(settings)]
    try:
        return read_network(*files, **_reading_options(settings))
    except UnmatchedNodes as error:
        # A new pair of files arrives one at a time, so the first must stay.
        raise Waiting(str(error), **what_to_bring) from error


def reading_code(settings: FileSettings) -> str:
    names = (repr(file.name) for file in _files(settings))
    return assignment("net", "data", "read_network", *names, **_reading_options(settings))


def chosen_roles(settings: FileSettings, net: Network) -> dict[str, str]:
    """The user's overrides that apply to this network."""
    if net.features is not None:
        return {}
    return {
        column: role
        for column, role in settings.roles.items()
        if column in net.attributes.columns and role in ROLES
    }


def network_samples(links_card: str, nodes_card: str) -> dict[str, Any]:
    links = {"source": ["p1", "p1", "p2"], "target": ["p2", "p3", "p3"], "weight": ["4", "1", "2"]}
    nodes = {
        "id": ["p1", "p2", "p3"],
        "team": ["Sales", "Design", "Sales"],
        "age": ["34", "", "51"],
        "joined": ["2021-03-14", "2019-11-02", "2015-06-30"],
    }
    about_links = "Weights are optional. An adjacency matrix also works."
    about_nodes = "Categories, numbers, dates, free text and blanks are all fine."
    return {
        **sample(links_card, "Links: a row for each", about_links, links),
        **sample(nodes_card, "Nodes: a row for each", about_nodes, nodes),
    }
