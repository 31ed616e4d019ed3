"""The Recommend tab."""

from ._panel import RecommendPanel

__all__ = ["RecommendPanel"]
