"""Results in, plotly figures out. Each subject has a module, such as ``plots.links``."""

__all__: list[str] = []
