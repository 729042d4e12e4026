import shutil
import subprocess
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]

KERNEL = r"""
#include <dprint/kernel.h>
enum class Side { Left, Right };
void kernel_main() {
    DPRINT_SPAN("outer {}", 3);
    DPRINT("{} {} {} {} {} {}\n", -5, 0.5f, true, 'c', "text", Side::Right);
    DPRINT("{} {} {}\n", -__builtin_inf(), UINT64_MAX, "\xff");
    DPRINT << "stream " << HEX() << 255 << ENDL();
    DPRINT_CB(0);
    DPRINT_TILE(0, 0);
    DPRINT_TILE(1, 0);
    DPRINT_TILE(0, 5);
    DPRINT("slice {}\n", TSLICE(0, 0, SliceRange{1, 2, 1, 0, 4, 1}, TSLICE_INPUT_CB, TSLICE_RD_PTR));
}
"""

LOOP = r"""
#include <dprint/kernel.h>
void kernel_main(void) {
    for (uint32_t i = 0; i < get_arg_val(0); i++) {
        DPRINT("value {} of {}\n", i, get_arg_val(0));
    }
}
"""


def tool(*arguments, cwd=None):
    """Runs the installed command, and returns its output."""
    return subprocess.run(["tt-dprint", *map(str, arguments)], cwd=cwd, check=True, stdout=subprocess.PIPE).stdout


@pytest.fixture(scope="session")
def golden():
    import numpy

    return (numpy.arange(1024, dtype=numpy.float32).reshape(32, 32) % 251 - 100) / 4


@pytest.fixture(scope="session")
def capture(tmp_path_factory, golden) -> Path:
    """Every kind of print, from two RISCs of two cores."""
    import numpy

    folder = tmp_path_factory.mktemp("capture")
    (folder / "k.cpp").write_text(KERNEL)
    numpy.save(folder / "in.npy", golden)
    buffers = ["--cb", "0:Float16_b:1=in.npy", "--cb", "1:UInt16:1"]
    tool("run", "--on", "(0,0)-(1,0)", "--riscs", "BR,NC", *buffers, "--capture", "c.dplog", "k.cpp", cwd=folder)
    return folder / "c.dplog"


@pytest.fixture(scope="session")
def long_capture(tmp_path_factory) -> Path:
    """300,000 prints."""
    folder = tmp_path_factory.mktemp("long")
    (folder / "k.c").write_text(LOOP)
    tool("run", "--args", 300_000, "--stats", "--capture", "c.dplog", "k.c", cwd=folder)
    return folder / "c.dplog"


@pytest.fixture
def metal(tmp_path, monkeypatch):
    """A make-believe tt-metal, which is enough for `exec` to start. No kernel runs."""
    root = tmp_path / "metal"
    files = {
        "hostdev/dev_msgs.h": "dprint_buf l1_unreserved_start host_assigned_id launch_msg_rd_ptr profiler",
        "api/debug/dprint.h": "DEVICE_PRINT",
        "api/debug/device_print.h": "DEVICE_PRINT",
        "api/debug/waypoint.h": "WAYPOINT",
    }
    for name, text in files.items():
        path = root / "tt_metal/hw/inc" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    compiler = root / "runtime/sfpi/compiler/bin/riscv-tt-elf-g++"
    compiler.parent.mkdir(parents=True)
    compiler.symlink_to(shutil.which("riscv64-unknown-elf-gcc"))
    monkeypatch.setenv("TT_METAL_RUNTIME_ROOT", str(root))
    monkeypatch.setenv("TT_METAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TT_METAL_SIMULATOR", raising=False)
