"""Measures `tt-dprint exec` beside plain tt-metal and its stock DPRINT, with the ttnn wheel on ttsim.

Run it with the Python that has ttnn, with tt-dprint on PATH and with the variables that put ttnn on ttsim. It writes
kernels and logs in the current folder. The first run compiles for several minutes. Clocks are ttsim's: about one for
each instruction.
"""

import argparse
import os
import re
import resource
import statistics
import struct
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
BLOCK = TESTS / "ttnn/transformer_block.py"
QUIET_MODELS = {
    "The transformer block": (BLOCK,),
    "An encoder layer": (TESTS / "ttnn/models.py", "encoder"),
    "200 ops on one tile": (TESTS / "ttnn/one_tile_chain.py",),
}
KERNELS = TESTS / "bench/ttnn_kernels.py"
ONE_CORE = {"TT_METAL_DPRINT_CORES": "0,0"}
ONE_RISC = {**ONE_CORE, "TT_METAL_DPRINT_RISCVS": "BR"}
EXEC = ("tt-dprint", "exec")
PRINTS = 500


@dataclass(frozen=True)
class Way:
    """One way to run a script."""

    name: str
    prefix: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)

    def run(self, script: Path | str, *arguments: Path | str) -> tuple[str, float]:
        """Returns all that it wrote, and the CPU seconds of all its processes."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TT_METAL_DPRINT_")}
        environment |= {"PYTHONPATH": str(TESTS / "ttnn"), **self.variables}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [*self.prefix, sys.executable, script, *arguments]
        result = subprocess.run(command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if result.returncode != 0:
            sys.exit(f"{self.name} failed:\n{result.stdout[-3000:]}")
        return result.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def results(self, *names: str) -> list[int]:
        return [int(number) for number in re.findall(r"result (\d+)", self.run(KERNELS, *names)[0])]


def total_clocks(output: str) -> int:
    return int(re.findall(r"\[(\d+)\] [\d.]+ seconds", output)[-1])


def measure_clocks(rounds: int) -> None:
    """The simulator's total also grows with each access of a host, so it varies a little."""
    ways = [Way("plain"), Way("stock DPRINT", variables=ONE_CORE), Way("exec", EXEC)]
    print(f"\n{f'Chip clocks with no prints; medians of {rounds}':42}" + "".join(f"{way.name:>18}" for way in ways))
    for name, command in QUIET_MODELS.items():
        _, *runs = [[total_clocks(way.run(*command)[0]) for way in ways] for _ in range(rounds + 1)]
        plain, *others = (statistics.median(clocks) for clocks in zip(*runs, strict=True))
        print(f"{name:42}{plain:18.0f}" + "".join(f"{clocks / plain - 1:+18.2%}" for clocks in others), flush=True)


def measure_edit(rounds: int) -> None:
    ways = [Way("stock DPRINT", variables=ONE_CORE), Way("exec", EXEC, ONE_CORE)]
    _, *runs = [[way.run(KERNELS, "edited")[1] for way in ways] for _ in range(rounds + 1)]
    stock, ours = (statistics.median(seconds) for seconds in zip(*runs, strict=True))
    print(f"\nA small script after its kernel was edited, CPU seconds: stock DPRINT {stock:.2f}, exec {ours:.2f}")


def code_bytes(kernel: str) -> int:
    """Of a kernel of the latest run, whose folder tt-metal's inspector has logged."""
    log = Path("generated/inspector/kernels.yaml").read_text()
    folder = Path(re.findall(rf"name: {kernel}\n\s*path: (.*)", log)[0])
    elf = next(folder.glob("*risc/*risc.elf")).read_bytes()
    (table,), (size, count) = struct.unpack_from("<I", elf, 28), struct.unpack_from("<HH", elf, 42)
    segments = [struct.unpack_from("<8I", elf, table + size * index) for index in range(count)]
    return sum(length for kind, _, _, _, length, _, flags, _ in segments if kind == 1 and flags & 1)


def measure_prints(prefix: tuple[str, ...]) -> dict[str, float]:
    one, five = Way("one RISC", prefix, ONE_RISC), Way("five RISCs", prefix, ONE_CORE)
    loop, *_ = one.results("loop", "size0", "size1", "size11", "size21")
    none, first, fewer, more = (code_bytes(f"size{count}") for count in (0, 1, 11, 21))
    site = (more - fewer) / 10  # the second site also makes the kernel save registers
    figures = {
        "Two-integer print, clocks, mean of 500": (min(one.results("prints")[0] for _ in range(3)) - loop) / PRINTS,
        "The first print of a launch, clocks": min(one.results("first")[0] for _ in range(3)),
        "32x32 bfloat16 tile, clocks": min(one.results("tile")[0] for _ in range(3)),
        "The same with all five RISCs selected": min(five.results("tile")[0] for _ in range(3)),
        "Code at a site, bytes": site,
        "Code of a small kernel with one print, bytes": first,
        "Code of that kernel with no print, bytes": none,
    }
    reader = Way("NCRISC", prefix, {**ONE_CORE, "TT_METAL_DPRINT_RISCVS": "NC"})
    figures["The first print of a launch on NCRISC, clocks"] = reader.results("nc_first", "nc_size1")[0]
    figures["Code of a kernel with one print on NCRISC, bytes"] = code_bytes("nc_size1")
    # Stock has no filters, and its server is a thread, which cannot be stopped from outside.
    if prefix:
        figures["A tile at the worst place of one of five rings, clocks"] = five.results("wrapped")[0]
        figures["Prints kept with nobody reading, one RISC selected"] = one.results("burst")[0]
        figures["Prints kept with all five selected"] = five.results("burst")[0]
        filtered = Way("filtered", (*prefix, "--kernel", "report"), ONE_RISC)
        figures["A print that a filter rules out, clocks"] = (filtered.results("prints")[0] - loop) / PRINTS
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["clocks", "edit", "prints"], help="measure only this")
    parser.add_argument("--rounds", type=int, default=9, help="runs in each way")
    options = parser.parse_args()
    if options.part in (None, "clocks"):
        measure_clocks(options.rounds)
    if options.part in (None, "edit"):
        measure_edit(options.rounds)
    if options.part in (None, "prints"):
        stock = measure_prints(())
        print(f"\n{'BRISC of core 0,0; the least of 3 runs':54}{'stock':>8}{'exec':>8}")
        for name, figure in measure_prints(EXEC).items():
            print(f"{name:54}{format(stock[name], '.1f') if name in stock else '':>8}{figure:8.1f}")


main()
