"""diff.py TOOL [TILES...]: the CPU time of `tt-dprint diff`, for tiles that eight emulated cores print without pages."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

CORES = 8
TILE_WORDS = 512


def make_tiles(count):
    """The values of kernels/tiles.c, with the faces of each tile put in their places."""
    mixed = np.arange(count * TILE_WORDS, dtype=np.uint32) * np.uint32(0x9E3779B1)
    mixed = (mixed ^ mixed >> 15) * np.uint32(0x85EBCA6B)
    halves = ((mixed ^ mixed >> 13) & np.uint32(0x81FF81FF) | np.uint32(0x3E003E00)).view(np.uint16)
    faces = (halves.astype(np.uint32) << 16).view(np.float32).reshape(count, 2, 2, 16, 16)
    return faces.transpose(0, 1, 3, 2, 4).reshape(count, 32, 32)


def measure(title, command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    report = subprocess.run(command, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    summary = [line for line in report.stdout.splitlines() if line.startswith(("Tiles:", "The captures"))]
    print(f"  {title:<34}{seconds:6.2f} s   {' '.join((summary or [report.stderr])[0].split())}", flush=True)


def run_size(tool, count, folder):
    capture, golden = folder / "tiles.dplog", folder / "golden.npy"
    subprocess.run(
        [tool, "run", "--on", f"(0,0)-({CORES - 1},0)", "--cb", "0:Float16_b:1", "--buffer-size", "32768", "--stats"]
        + ["--args", f"{count},{CORES}", "--capture", capture, Path(__file__).parent / "kernels/tiles.c"],
        capture_output=True,
        check=True,
    )
    print(f"{count} tiles")
    tiles = make_tiles(count)
    np.save(golden, tiles)
    measure("equal", [tool, "diff", capture, golden])
    tiles += np.random.default_rng(0).random(tiles.shape, dtype=np.float32) / 50
    tiles[count // 3, 5, 7] = 9
    np.save(golden, tiles)
    measure("noise of 0.02, one wrong element", [tool, "diff", "--atol", "0.03", capture, golden])
    np.save(golden, tiles[:, ::-1])
    measure("unrelated", [tool, "diff", capture, golden])
    measure("two runs", [tool, "diff", capture, capture])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for size in sys.argv[2:] or ["25000", "50000", "100000"]:
            run_size(sys.argv[1], int(size), Path(scratch))
