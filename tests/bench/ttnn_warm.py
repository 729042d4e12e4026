"""Measures the CPU time of a model whose kernels are cached: in plain tt-metal, with stock DPRINT and under `exec`.

Run it with the Python that has ttnn, with tt-dprint on PATH and with the variables that put ttnn on ttsim. It writes
logs in the current folder. Each way runs once to fill its cache, and then once a round, in a shuffled order, so that a
busy host slows them alike. The time is the user and system time of all processes, from the start of the command to its
end. A ratio is the median over the rounds, each against the plain run of its own round.
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
from pathlib import Path

BLOCK = Path(__file__).resolve().parent.parent / "ttnn/transformer_block.py"
EXEC = ["tt-dprint", "exec"]
ONE_CORE = ["env", "TT_METAL_DPRINT_CORES=0,0"]
WAYS = {
    "plain": [],
    "stock": ONE_CORE,
    "exec": [*EXEC, "--"],
    "exec-one-core": [*ONE_CORE, *EXEC, "--"],
    "tensors": [*EXEC, "--tensors", "stats", "--"],
    "find": [*EXEC, "--find", "nan,inf", "--"],
    "tap": [*EXEC, "--tap", "all", "--tiles", "stats", "--"],
}


def cpu_seconds(way: str, script: Path) -> float:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TT_METAL_DPRINT_")}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run([*WAYS[way], sys.executable, script], env=environment, text=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode != 0:
        sys.exit(f"{way} failed:\n{result.stderr[-3000:]}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def median_with_interval(values: list[float]) -> str:
    """The 95% interval is that of medians of samples drawn from the values."""
    draws = random.Random(1)
    medians = sorted(statistics.median(draws.choices(values, k=len(values))) for _ in range(2000))
    return f"{statistics.median(values):.3f} ({medians[50]:.3f} to {medians[-51]:.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", nargs="?", type=Path, default=BLOCK, help="the model (a transformer block)")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--way", action="append", choices=list(WAYS)[1:], help="beside plain (stock and exec)")
    options = parser.parse_args()
    ways = ["plain", *(options.way or ["stock", "exec"])]
    for way in ways:
        cpu_seconds(way, options.script)
    order = random.Random(1)
    rounds = [
        {way: cpu_seconds(way, options.script) for way in order.sample(ways, len(ways))} for _ in range(options.rounds)
    ]
    print(f"{f'{len(rounds)} rounds':16}{'CPU seconds':>12}{'ratio (95% interval)':>28}")
    for way in ways:
        seconds = statistics.median(times[way] for times in rounds)
        ratio = median_with_interval([times[way] / times["plain"] for times in rounds])
        print(f"{way:16}{seconds:12.3f}{ratio:>28}")


main()
