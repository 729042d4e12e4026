"""growth.py PLAIN OURS: compares the kernels in two of tt-metal's caches. It prints a line for each RISC's file.

The columns are its marks, those of loops that were not moved, the bytes of code beyond 8 for each mark, the added bytes
of local data, and the added bytes of stack frames.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

FIRST_USE = 64
CALL_IN_LOOP, UNPLACED = 16, 127


class Kernel(NamedTuple):
    code: int
    data: int
    frames: int
    distances: list[int]


def read_sections(file: bytes) -> dict[str, bytes]:
    start, size, count, names = struct.unpack_from("<I10xHHH", file, 32)
    headers = [struct.unpack_from("<I12xII", file, start + i * size) for i in range(count)]
    strings = file[headers[names][1] :]
    return {
        strings[name : strings.index(0, name)].decode(): file[offset : offset + length].ljust(length, b"\0")
        for name, offset, length in headers
    }


def add_up_frames(path: Path) -> int:
    """Of all functions, which is a bound on any chain of calls."""
    table = subprocess.check_output(["riscv64-unknown-elf-readelf", "--debug-dump=frames", path], text=True)
    functions = table.split(" FDE ")[1:]
    return sum(max(map(int, re.findall(r"def_cfa_offset: (\d+)", function)), default=0) for function in functions)


def read_kernel(path: Path) -> Kernel:
    sections = read_sections(path.read_bytes())
    entries = struct.iter_unpack("<4xB2xb8x", sections.get(".dprint_waits", b""))
    return Kernel(
        code=len(sections[".text"]),
        data=len(sections.get(".data", b"")) + len(sections.get(".bss", b"")),
        frames=add_up_frames(path),
        distances=[distance for kind, distance in entries if kind < FIRST_USE],
    )


def find_kernels(cache: str) -> dict[str, Path]:
    files = (path for path in Path(cache).glob("**/kernels/*/*/*/*.elf") if path.stem == path.parent.name)
    return {"/".join(path.parts[-4:-1]): path for path in files}


def main() -> None:
    plain_files, our_files = find_kernels(sys.argv[1]), find_kernels(sys.argv[2])
    for name in sorted(plain_files.keys() & our_files.keys()):
        plain, ours = read_kernel(plain_files[name]), read_kernel(our_files[name])
        marks = len(ours.distances)
        excess = ours.code - plain.code - 8 * marks
        unmoved = ours.distances.count(CALL_IN_LOOP) + ours.distances.count(UNPLACED)
        print(marks, unmoved, excess, ours.data - plain.data, ours.frames - plain.frames, name)


main()
