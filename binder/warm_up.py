"""Compile the Numba kernels and fetch the small data sets, so that no student waits for them."""

import asyncio

from spml_explore import app
from spml_explore.data import InputError, load_dataset

SMALL_SETS = ["harvard", "caltech", "graph-theory", "cora", "mutag", "ptc-mr", "movielens"]


async def visit(panel):
    """Run every view and preset, as a curious visitor would."""
    panel.pace = lambda settings: 0
    for view in panel.views:
        panel.update(view=view.name)
        await panel.finished()
    for preset in panel.presets:
        panel.apply_preset(preset.label)
        await panel.finished()


for name in app.__all__:
    if name.endswith("Panel"):
        asyncio.run(visit(getattr(app, name)()))
        print(f"Warmed {name}.")

for name in SMALL_SETS:
    try:
        load_dataset(name)
    except InputError as error:
        print(f"Left {name} to be fetched on first use. {error}")
