"""usable_root.py PREFIX FOLDER: makes conda-forge's tt-metalium 0.59 usable with a simulator, in a tree of links."""
import os
import shutil
import struct
import sys
from pathlib import Path

PT_LOAD, PT_DYNAMIC, PF_W, PAGE = 1, 2, 2, 4096
UNUSED = ("gdb", "lto-dump", "cc1", "run", "gcov", "gprof")
CHIPS = {
    "wormhole": ("wormhole_b0_80_arch.yaml", "wormhole_b0_versim_1x1_arch.yaml"),
    "blackhole": ("blackhole_140_arch.yaml", "blackhole_simulation_1x2_arch.yaml"),
}


def repaired(program):
    """As packaged, SFPI's programs crash: a read-only segment shares a page with the dynamic section."""
    (table,), (size, count) = struct.unpack_from("<Q", program, 32), struct.unpack_from("<HH", program, 54)
    headers = [(at, *struct.unpack_from("<IIQQQQQ", program, at)) for at in range(table, table + size * count, size)]
    for _, kind, _, _, start, _, _, length in headers:
        pages = range(start // PAGE, (start + length - 1) // PAGE + 1) if kind == PT_DYNAMIC else ()
        for at, other, flags, _, address, *_ in headers:
            if other == PT_LOAD and address // PAGE in pages:
                struct.pack_into("<I", program, at + 4, flags | PF_W)
    return program


def place(source, target):
    if "/sfpi/" in source and os.access(source, os.X_OK) and not source.endswith(UNUSED):
        contents = bytearray(Path(source).read_bytes())
        if contents.startswith(b"\x7fELF\x02"):
            Path(target).write_bytes(repaired(contents))
            os.chmod(target, 0o755)
            return
    if "/tt_metal/hw/" in source:
        shutil.copyfile(source, target)  # `exec` is to meet real files here
    else:
        os.symlink(source, target)


def main(prefix, folder):
    shutil.rmtree(folder, ignore_errors=True)
    root = folder / "libexec/tt-metalium"
    shutil.copytree(prefix / "libexec/tt-metalium", root, copy_function=place, ignore=shutil.ignore_patterns("ttnn"))
    (folder / "lib").symlink_to(prefix / "lib")
    for chip, (descriptor, simulated) in CHIPS.items():
        shutil.copyfile(root / "tt_metal/core_descriptors" / descriptor, root / "tt_metal/core_descriptors" / simulated)
        (folder / chip).mkdir()
        (folder / chip / "run.sh").touch()
        shutil.copyfile(root / "tt_metal/soc_descriptors" / descriptor, folder / chip / "soc_descriptor.yaml")
    (folder / "ready").touch()


main(*(Path(argument).absolute() for argument in sys.argv[1:]))
