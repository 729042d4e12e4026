"""growth.py PLAIN OURS: compares the kernels of two runs of a script, given the kernels.yaml of tt-metal's inspector.

It prints a line for each RISC's file: its marks, those that are slow or do not work, the added bytes of code beyond 8 for
each mark, the added bytes of local data, the added bytes of stack frames, the RISC and the kernel.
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
        distances=[distance if kind != 0 else 0 for kind, distance in entries if kind < FIRST_USE],
    )


def find_folders(log: str) -> dict[str, Path]:
    """By the kernel's number, since a folder's name depends on the run."""
    found = re.findall(r"watcher_kernel_id: (\d+)\s+name: .*\s+path: (.*)", Path(log).read_text())
    return {number: Path(path) for number, path in found}


def compare(plain_file: Path, our_file: Path) -> tuple[int, ...]:
    plain, ours = read_kernel(plain_file), read_kernel(our_file)
    marks = len(ours.distances)
    slow = ours.distances.count(CALL_IN_LOOP) + ours.distances.count(UNPLACED)
    return marks, slow, ours.code - plain.code - 8 * marks, ours.data - plain.data, ours.frames - plain.frames


def main() -> None:
    plain, ours = find_folders(sys.argv[1]), find_folders(sys.argv[2])
    for plain_folder, our_folder in sorted({(plain[number], ours[number]) for number in ours}):
        for risc in sorted(path.name for path in our_folder.glob("*risc*")):
            file = f"{risc}/{risc}.elf"
            print(*compare(plain_folder / file, our_folder / file), risc, our_folder.parent.name)


main()
