"""A small generated company as two CSV files. Team explains its links, and two names are tricky."""

import numpy as np
import pandas as pd

MARKUP, FORMULA = "<img src=x onerror=alert(1)>", "=1+1"
SIZE = 90


def write_company(folder, prefix="p"):
    random = np.random.default_rng(0)
    ids = np.array([f"{prefix}{i}" for i in range(SIZE)])
    team = np.arange(SIZE) % 3
    people = {
        "id": ids,
        "name": [MARKUP, "Person 1", "Person 2", FORMULA, *(f"Person {i}" for i in range(4, SIZE))],
        "team": np.array(["Sales", "Design", f"</script>{MARKUP}"])[team],
        f"{MARKUP} age": random.integers(20, 65, SIZE),
    }
    chance = np.where(team[:, None] == team, 0.3, 0.01)
    linked = np.triu(random.random((SIZE, SIZE)) < chance, 1)
    linked[0, 3] = False
    sources, targets = np.nonzero(linked)
    weights = random.integers(1, 5, len(sources))
    links = {"source": ids[sources], "target": ids[targets], "weight": weights}
    paths = folder / f"{prefix}-links.csv", folder / f"{prefix}-people.csv"
    for path, table in zip(paths, (links, people), strict=True):
        pd.DataFrame(table).to_csv(path, index=False)
    return paths
