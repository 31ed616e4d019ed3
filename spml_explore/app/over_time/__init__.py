"""The Over time tab."""

from ._panel import OverTimePanel

__all__ = ["OverTimePanel"]
