"""The Influence tab."""

from ._panel import InfluencePanel

__all__ = ["InfluencePanel"]
