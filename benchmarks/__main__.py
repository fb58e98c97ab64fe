"""`python benchmarks [NAME ...]` runs them all, or those named, and lists the worst ratios."""

import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
HELPERS = ("__main__", "baselines", "problems", "storm", "timing")
ON_ALL_CORES = ("experiments",)
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def on_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def run(name):
    """Yields the lines of one script. Each runs in a process of its own, since peers may be missing."""
    pinned = on_one_core if name not in ON_ALL_CORES and hasattr(os, "sched_setaffinity") else None
    command = [sys.executable, HERE / f"{name}.py"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD, preexec_fn=pinned
    ) as script:
        yield from script.stdout
    if script.returncode:
        yield f"{name} failed\n"


def main(names):
    ratios = []
    for name in names or sorted(
        path.stem for path in HERE.glob("*.py") if path.stem not in HELPERS
    ):
        print(f"\n## {name}", flush=True)
        for line in run(name):
            print(line, end="", flush=True)
            ratios += [
                (float(ratio.replace(",", "")), name, line)
                for ratio in re.findall(r"\| ([0-9.,]+)x ", line)[:1]
            ]
    print("\n## The worst ratios\n")
    for ratio, name, line in sorted(ratios)[:15]:
        print(f"{ratio:6.2f}x  {name}: {line.strip()}")


if __name__ == "__main__":
    main(sys.argv[1:])
