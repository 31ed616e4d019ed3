"""Shared links: a tab and all its settings, as a versioned query string.

Every setting is written, defaults too, so that a link means the same after a default changes.
"""

import json
import os
import re
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from spml_explore.data import InputError

from ._settings import Settings

LINK_VERSION = 1
MAX_LINK_LENGTH = 50_000
# The server's own parameters, and those that mail and course sites add to a link.
_NOT_OURS = re.compile(r"token|theme|template|utm_\w+|\w*clid")
_JSON_KINDS = {"search_many", "form"}


def write_query(tab: str, settings: Settings) -> str:
    values: dict[str, Any] = {"v": LINK_VERSION, "tab": tab, "view": settings.view}
    for name, control in settings.controls().items():
        value = getattr(settings, name)
        if control.kind in _JSON_KINDS:
            values[name] = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        elif control.kind != "upload":
            values[name] = value
    return urlencode(values)


def read_query(link: str) -> tuple[str | None, dict[str, str]]:
    """The tab and the raw settings in a whole address, or in its query alone."""
    if len(link) > MAX_LINK_LENGTH:
        raise InputError(f"It is longer than {MAX_LINK_LENGTH:,} characters.")
    pairs = parse_qsl(link.partition("#")[0].rpartition("?")[2], keep_blank_values=True)
    values = {name: value for name, value in pairs if not _NOT_OURS.fullmatch(name)}
    version = values.pop("v", str(LINK_VERSION))
    if version != str(LINK_VERSION):
        raise InputError(
            f"It has format {version[:20]!r}, and this release reads format {LINK_VERSION}. "
            "A later release may open it."
        )
    return values.pop("tab", None), values


def decode_settings(kind: type[Settings], raw: dict[str, str]) -> dict[str, Any]:
    """Unpack the values that travel as JSON. The controls then check them all."""
    decoded: dict[str, Any] = dict(raw)
    for name, control in kind.controls().items():
        if name in raw and control.kind in _JSON_KINDS:
            try:
                decoded[name] = json.loads(raw[name])
            except (ValueError, RecursionError):
                raise InputError(f"{control.label} is damaged.") from None
    return decoded


def binder_link(query: str) -> str | None:
    """On Binder a page's own address is private and short-lived, so share a launch link."""
    host, request = os.environ.get("BINDER_LAUNCH_HOST"), os.environ.get("BINDER_REQUEST")
    if not (host and request):
        return None
    path = quote(f"voila/render/app.ipynb?{query}", safe="")
    return f"{host.rstrip('/')}/{request.strip('/')}?urlpath={path}"
