"""From two CSV files to the HTML report: time and memory, as the number of links grows."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks._measure import peak_megabytes, print_table

SIZES = [(10_000, 100_000), (100_000, 1_000_000)]


def write_company(folder, n_nodes, n_links):
    """Most links join people of one office, who are close in age."""
    random = np.random.default_rng(0)
    people = pd.DataFrame(
        {
            "id": [f"u{i:06}" for i in random.permutation(n_nodes)],
            "office": [f"Office {i}" for i in random.integers(40, size=n_nodes)],
            "age": random.integers(20, 65, n_nodes),
            "role": random.choice(["sales", "design", "support", "research"], n_nodes),
            "salary": random.lognormal(11, 0.4, n_nodes).round(2),
            "joined": np.datetime64("2005-01-01") + random.integers(7000, size=n_nodes),
        }
    )
    in_order = people.sort_values(["office", "age"])["id"].to_numpy()
    sources = random.integers(n_nodes, size=n_links)
    reach = np.where(random.random(n_links) < 0.8, n_nodes // 100, n_nodes - 1)
    targets = (sources + 1 + random.integers(reach)) % n_nodes
    links = {"source": in_order[sources], "target": in_order[targets]}
    links["weight"] = random.integers(1, 20, n_links)
    pd.DataFrame(links).to_csv(folder / "links.csv", index=False)
    people.to_csv(folder / "people.csv", index=False)


def learn(folder):
    """Runs in a process of its own, so that imports count and the peak is this run's."""
    from spml_explore.cli import main

    files = [f"{folder}/links.csv", f"--nodes={folder}/people.csv"]
    main(["learn", *files, "--json", f"--report={folder}/report.html"])
    Path(folder, "peak").write_text(f"{peak_megabytes():.0f}")


def time_readers(folder):
    """read_network beside the usual way to the same adjacency matrix."""
    import networkx as nx

    from spml_explore.data import read_network

    start = time.perf_counter()
    read_network(f"{folder}/links.csv", f"{folder}/people.csv")
    middle = time.perf_counter()
    graph = nx.from_pandas_edgelist(pd.read_csv(f"{folder}/links.csv"), edge_attr="weight")
    graph.add_nodes_from(pd.read_csv(f"{folder}/people.csv")["id"])
    nx.to_scipy_sparse_array(graph)
    print(json.dumps([middle - start, time.perf_counter() - middle]))


def in_own_process(function, folder):
    code = f"from benchmarks.reading import {function}; {function}({str(folder)!r})"
    return json.loads(subprocess.check_output([sys.executable, "-c", code]))


def measure(folder, n_nodes, n_links):
    write_company(folder, n_nodes, n_links)
    before = os.times()
    answer = in_own_process("learn", folder)
    user, system, elapsed = np.subtract(os.times(), before)[2:]
    peak = (folder / "peak").read_text()
    return (
        f"{n_nodes:,}",
        f"{n_links:,}",
        f"{elapsed:.1f}",
        f"{user + system:.1f}",
        peak,
        f"{answer['auc']:.3f}",
    )


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(folder, 500, 5000)  # fills Numba's cache
        header = ["Nodes", "Links", "Seconds to the report", "CPU seconds", "Peak MB", "AUC"]
        print_table(header, (measure(folder, *size) for size in SIZES))
        ours, theirs = in_own_process("time_readers", folder)
    print_table(
        ["Reading the largest pair", "Seconds", "Ratio"],
        [
            ("read_network", f"{ours:.1f}", "1"),
            ("pandas and networkx", f"{theirs:.1f}", f"{theirs / ours:.1f}"),
        ],
    )


if __name__ == "__main__":
    main()
