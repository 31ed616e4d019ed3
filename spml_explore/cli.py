"""The ``spml-explore`` command."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from spml_explore import __version__
from spml_explore._learn import add_learn_arguments, run_learn
from spml_explore.data import InputError

__all__ = ["main"]

DASHBOARD_PORT = 8866
LESSONS_PORT = 8888


def _port(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 65_535:
        raise argparse.ArgumentTypeError(f"a port is a number from 1 to 65535, not {text!r}")
    return int(text)


def _serve(arguments: argparse.Namespace) -> int:
    from spml_explore.app._server import serve_dashboard

    port = getattr(arguments, "port", DASHBOARD_PORT)
    serve_dashboard(port, open_browser="no_browser" not in arguments)
    return 0


def _lab(arguments: argparse.Namespace) -> int:
    from spml_explore.app._server import copy_lessons, serve_lessons

    copied = copy_lessons(arguments.folder)
    print(f"The lessons are in {arguments.folder} ({len(copied)} new, none replaced).", flush=True)
    port = getattr(arguments, "port", LESSONS_PORT)
    serve_lessons(arguments.folder, port, open_browser="no_browser" not in arguments)
    return 0


def _parser() -> argparse.ArgumentParser:
    # Unset unless given, so that they count on either side of "lab".
    serving = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    serving.add_argument("--port", type=_port, help="the port to try first")
    serving.add_argument("--no-browser", action="store_true", help="only print the address")

    parser = argparse.ArgumentParser(
        prog="spml-explore",
        description="With no command, serves the dashboard on 127.0.0.1, behind a token.",
        parents=[serving],
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands")

    lab = commands.add_parser("lab", parents=[serving], help="open the lessons in JupyterLab")
    lab.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path("spml-lessons"),
        help="where to copy them (default: %(default)s); files already there are kept",
    )
    lab.set_defaults(run=_lab)

    learn = commands.add_parser("learn", help="find which attributes explain a network's links")
    add_learn_arguments(learn)
    learn.set_defaults(run=run_learn)
    return parser


def _say(message: str) -> None:
    print("spml-explore:", *message.split(), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            say_once = cache(_say)
            warnings.showwarning = lambda message, *_, **__: say_once(f"warning: {message}")
            return int(arguments.run(arguments))
    except InputError as error:
        _say(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
