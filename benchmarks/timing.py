"""What all benchmarks share: alternating repeats, and a table of ratios."""

import time


def best_seconds(*jobs, repeats=5):
    """The fastest of some runs of each job, after a warm-up. Taking turns spreads the noise evenly."""
    times = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, seconds in zip(jobs, times):
            started = time.perf_counter()
            job()
            seconds.append(time.perf_counter() - started)
    return [min(seconds[1:]) for seconds in times]


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"
