"""Measures the CPU time of a model's first run, which compiles everything: plain, with stock DPRINT and under `exec`.

Run it with the Python that has ttnn, with tt-dprint on PATH and with the variables that put ttnn on ttsim. Each run
has an empty kernel cache. The time is that of all processes, the server's and the compilers' included.
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = Path(__file__).resolve().parent.parent / "ttnn/transformer_block.py"
WAYS = {
    "plain": (),
    "stock DPRINT": ("env", "TT_METAL_DPRINT_CORES=0,0"),
    "exec": ("tt-dprint", "exec"),
}


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cold_run(way: str, script: Path) -> float:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TT_METAL_DPRINT_")}
    with tempfile.TemporaryDirectory() as folder:
        before = cpu_seconds_of_children()
        result = subprocess.run(
            [*WAYS[way], sys.executable, str(script)],
            cwd=folder,
            env=environment | {"TT_METAL_CACHE": f"{folder}/cache"},
            text=True,
            capture_output=True,
        )
        if result.returncode != 0:
            sys.exit(f"{way} failed:\n{result.stdout[-3000:]}{result.stderr[-3000:]}")
        return cpu_seconds_of_children() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", nargs="?", type=Path, default=BLOCK)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    order = random.Random(1)
    seconds: dict[str, list[float]] = {way: [] for way in WAYS}
    for _ in range(options.rounds):
        for way in order.sample(list(WAYS), len(WAYS)):
            seconds[way].append(cold_run(way, options.script.resolve()))

    plain = statistics.median(seconds["plain"])
    for way, each in seconds.items():
        median = statistics.median(each)
        print(f"{way:14}{median:7.1f} s, from {min(each):.1f} to {max(each):.1f}{median / plain:7.2f} times plain")


main()
