"""Ask a network what makes its nodes link, and who is close to whom."""

from importlib.metadata import version

__all__ = ["__version__"]
__version__ = version("spml-explore")
