"""The Walks tab."""

from ._panel import WalksPanel

__all__ = ["WalksPanel"]
