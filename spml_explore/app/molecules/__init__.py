"""The Molecules tab."""

from ._panel import MoleculesPanel

__all__ = ["MoleculesPanel"]
