"""Timing, memory and table printing, shared by the benchmarks."""

import resource
import statistics
import sys
import time


def seconds(work, repeats=3):
    """The median time of a call. Warm up compiled code before measuring it."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_megabytes():
    """The most memory that this process has held so far."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak / 1e3


def print_table(header, rows):
    """Print a Markdown table, a row as soon as it is ready."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
