"""``spml-explore learn``: from files to an answer, in a shell."""

import argparse
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spml_explore.data import InputError

if TYPE_CHECKING:
    import pandas as pd

    from spml_explore.data import Network
    from spml_explore.metric import LinkEvaluation, LinkModel

_MAX_THREADS = 3  # each holds a split in memory
_OUTPUTS = ("report", "save", "embedding", "suggestions")


def _assignment(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write COLUMN=VALUE, not {text!r}")
    return column.strip(), value.strip()


def _whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) < 2**32:
            raise argparse.ArgumentTypeError(f"give a whole number from {least} up, not {text!r}")
        return int(text)

    return parse


def add_learn_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Learn which attributes explain a network's links, and how sure that is."
    pairs: dict[str, Any] = {"type": _assignment, "action": "append", "default": []}
    add = parser.add_argument
    add(
        "links",
        type=Path,
        metavar="LINKS",
        help="links or a matrix (CSV, xlsx), or GraphML, GEXF or GML",
    )
    add("--nodes", type=Path, metavar="FILE", help="a table with a row for each node")

    add = parser.add_argument_group("reading (each is guessed if not given)").add_argument
    add("--source", metavar="COLUMN", help="where each link starts")
    add("--target", metavar="COLUMN", help="where each link ends")
    add("--weight", metavar="COLUMN", help="each link's weight")
    add("--no-weight", dest="weight", action="store_const", const=False, help="weigh each row 1")
    add("--min-weight", type=float, metavar="W", help="leave out lighter links")
    add("--node-id", metavar="COLUMN", help="the ids in the table of nodes")
    add("--directed", action=argparse.BooleanOptionalAction, help="whether links run one way")
    add("--header", action=argparse.BooleanOptionalAction, help="whether LINKS has a header")
    add(
        "--role",
        metavar="COLUMN=ROLE",
        help="category, number, code, date, text or ignore; repeatable",
        **pairs,
    )

    add = parser.add_argument_group("learning").add_argument
    add("--splits", type=_whole_number(1), default=5, metavar="N", help="held-out tests (5)")
    add("--seed", type=_whole_number(0), default=0, metavar="N", help="of the fit and splits (0)")

    questions = parser.add_argument_group("further questions")
    whom = questions.add_mutually_exclusive_group().add_argument
    whom("--suggest", metavar="NODE", help="suggest new links for this node")
    whom(
        "--newcomer",
        metavar="COLUMN=VALUE",
        help="suggest links for a newcomer; repeatable",
        **pairs,
    )
    add = questions.add_argument
    add("--top", type=_whole_number(1), default=10, metavar="K", help="how many to suggest (10)")
    add("--favour-popular", action="store_true", help="also favour well-linked nodes")
    add("--explain", nargs=2, metavar="NODE", help="each column's part of this pair's score")
    add("--affinities", metavar="COLUMN", help="which of its values attract and which repel")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON instead of text")
    add("--report", type=Path, metavar="FILE", help="write a self-contained HTML report")
    add("--save", type=Path, metavar="FILE", help="write the model, for LinkModel.load")
    add("--embedding", type=Path, metavar="FILE", help="write each node's coordinates as CSV")
    add("--suggestions", type=Path, metavar="FILE", help="write the suggestions as CSV")


def run_learn(arguments: argparse.Namespace) -> int:
    from joblib import cpu_count, parallel_config
    from tqdm import tqdm

    _check_outputs(arguments)
    # disable=None draws the bar only on a terminal, so logs and pipes stay clean.
    layout = "{desc:<18} {bar} {elapsed}"
    with tqdm(
        desc="Reading", total=arguments.splits + 2, bar_format=layout, leave=False, disable=None
    ) as bar:

        def advance(doing: str) -> None:
            bar.update()
            bar.set_description_str(doing)

        net = _read(arguments)
        advance("Learning")
        from spml_explore.metric import LinkModel, evaluate_links

        model = LinkModel(roles=dict(arguments.role), random_state=arguments.seed).fit(net)
        answers = _answer_questions(model, arguments)
        advance("Testing")
        # The kernels release the GIL, and threads share one copy of the network.
        with parallel_config(backend="threading"):
            result = evaluate_links(
                model,
                net,
                n_splits=arguments.splits,
                random_state=arguments.seed,
                n_jobs=min(cpu_count(), _MAX_THREADS),
                progress=lambda *_: advance("Testing"),
            )
    written = _write_outputs(model, result, answers, arguments)
    if arguments.json:
        print(json.dumps(_as_json(model, result, answers), indent=2))
    else:
        print(_as_text(model, result, answers, written))
    return 0


def _check_outputs(arguments: argparse.Namespace) -> None:
    """Fail before the work, not after it."""
    if arguments.suggestions and arguments.suggest is None and not arguments.newcomer:
        raise InputError("--suggestions needs --suggest NODE or --newcomer COLUMN=VALUE.")
    taken = {path.resolve() for path in (arguments.links, arguments.nodes) if path}
    for option in _OUTPUTS:
        if (path := getattr(arguments, option)) is None:
            continue
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"--{option} {path}: name a file in a folder that exists.")
        if path.resolve() in taken:
            raise InputError(f"--{option} would overwrite {path}. Choose another name.")
        taken.add(path.resolve())


def _read(arguments: argparse.Namespace) -> "Network":
    from spml_explore.data import read_network

    names = ("directed", "source", "target", "weight", "node_id", "min_weight", "header")
    options = {name: getattr(arguments, name) for name in names}
    return read_network(arguments.links, arguments.nodes, **options)


def _answer_questions(
    model: "LinkModel", arguments: argparse.Namespace
) -> "dict[str, pd.DataFrame]":
    answers = {}
    if node := arguments.suggest or dict(arguments.newcomer):
        answers["suggestions"] = model.suggest(
            node, k=arguments.top, favour_popular=arguments.favour_popular
        )
    if arguments.explain:
        answers["explanation"] = (
            model.explain(*arguments.explain).rename_axis("column").to_frame("term")
        )
    if arguments.affinities:
        answers["affinities"] = model.affinities(arguments.affinities)
    return answers


def _write_outputs(
    model: "LinkModel",
    result: "LinkEvaluation",
    answers: "dict[str, pd.DataFrame]",
    arguments: argparse.Namespace,
) -> list[Path]:
    from spml_explore.data import write_csv

    def write_report(path: Path) -> None:
        from spml_explore.plots.report import write_link_report

        write_link_report(
            model, result, path, title=f"What makes the nodes of {arguments.links.name} link?"
        )

    writers: dict[str, Callable[[Path], None]] = {
        "report": write_report,
        "save": model.save,
        "embedding": lambda path: write_csv(model.embedding(), path),
        "suggestions": lambda path: write_csv(answers["suggestions"], path),
    }
    paths = {option: path for option in _OUTPUTS if (path := getattr(arguments, option))}
    for option, path in paths.items():
        try:
            writers[option](path)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return list(paths.values())


def _roles(model: "LinkModel") -> "pd.DataFrame":
    from spml_explore.data import AttributeEncoder

    return AttributeEncoder.guess_roles(model.network_.attributes, model.roles)


def _as_json(
    model: "LinkModel", result: "LinkEvaluation", answers: "dict[str, pd.DataFrame]"
) -> dict[str, Any]:
    def number(value: float) -> float | None:
        return float(value) if math.isfinite(value) else None

    net, importance = model.network_, result.importance
    content = {
        "nodes": len(net),
        "links": net.n_links,
        "directed": net.directed,
        "headline": result.headline,
        "auc": number(result.auc),
        "baseline_auc": number(result.baseline_auc),
        "shuffled_auc": number(result.shuffled_auc),
        "importance": {row.Index: number(row.fall) for row in importance.itertuples()},
        "interval": {r.Index: [number(r.low), number(r.high)] for r in importance.itertuples()},
        "direction": importance["direction"].to_dict(),
        "explains": result.explains,
        "roles": _roles(model)["role"].to_dict(),
        "warnings": result.warnings,
        "report": [*net.report, *result.notes],
    }
    if "suggestions" in answers:
        content["suggestions"] = answers["suggestions"].reset_index().to_dict("records")
    if "explanation" in answers:
        content["explanation"] = answers["explanation"]["term"].to_dict()
    if "affinities" in answers:
        content["affinities"] = answers["affinities"].to_dict("index")
    return content


def _plain_table(table: "pd.DataFrame") -> str:
    ids_are_names = "node" in table and list(table.index) == list(table["node"])
    return str(table.to_string(float_format="{:.3f}".format, index=not ids_are_names))


def _as_text(
    model: "LinkModel",
    result: "LinkEvaluation",
    answers: "dict[str, pd.DataFrame]",
    written: list[Path],
) -> str:
    from spml_explore.data._roles import notes_apart_from_roles

    net = model.network_
    reading = [
        f"{len(net):,} nodes and {net.n_links:,} links.",
        *(f"  {note}" for note in notes_apart_from_roles(net.report)),
        *(f"  {column}: {role} ({reason})" for column, role, reason in _roles(model).itertuples()),
    ]
    tables = [f"{name.capitalize()}\n{_plain_table(table)}" for name, table in answers.items()]
    wrote = [f"Wrote {', '.join(map(str, written))}."] if written else []
    text = "\n\n".join(["\n".join(reading), str(result), *tables, *wrote])
    # A name must not be able to move the cursor or retitle the terminal.
    return "".join(c if c == "\n" or c.isprintable() else " " for c in text)
