"""The Unscramble tab."""

from ._panel import UnscramblePanel

__all__ = ["UnscramblePanel"]
