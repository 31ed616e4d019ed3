"""The Links tab."""

from ._panel import LinksPanel

__all__ = ["LinksPanel"]
