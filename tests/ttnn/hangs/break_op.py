"""break_op.py FAULT: runs a real ttnn op, with a fault planted in a copy of one of its kernels."""

import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

OPERATIONS = Path("ttnn/cpp/ttnn/operations")
ROOT = Path(find_spec("ttnn").origin).parent
MATMUL = "matmul/device/kernels/dataflow/reader_bmm_tile_layout_in0_"
SIGNAL = r"\w*sender_sem\w*\.up\([^;]*;"


def on_core(x, y):
    return f"(get_absolute_logical_x() == {x} && get_absolute_logical_y() == {y})"


def plant(kernels, statement, replacement):
    """Copies the kernels, and changes each statement that matches. Their line numbers stay."""
    for original in (ROOT / OPERATIONS).glob(kernels):
        copy = Path(os.environ["TT_METAL_KERNEL_PATH"]) / original.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        text = re.sub(statement, replacement, original.read_text())
        # A quoted include may name a neighbour of the original.
        for neighbour in original.parent.glob("*.h*"):
            text = text.replace(f'#include "{neighbour.name}"', f'#include "{neighbour}"')
        copy.write_text(text)


def add(ttnn, device):
    reader = "eltwise/binary_ng/device/kernels_ng/dataflow/reader_interleaved_no_bcast.cpp"
    plant(reader, r"\w+_b\.push_back\(onetile\)", rf"if (!{on_core(2, 2)}) \g<0>")
    a = ttnn.full([256, 288], 1.0, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
    ttnn.add(ttnn.add(a, a), a)


def lost_signal(ttnn, device):
    plant(MATMUL + "receiver*.cpp", "(?<= {20})" + SIGNAL, rf"if (!({on_core(3, 2)} && block == 1)) \g<0>")
    matmul(ttnn, device)


def late_reset(ttnn, device):
    reset = "{ for (volatile int i = 0; i < 2000; i = i + 1) {} receiver_sem.set(INVALID); }"
    plant(MATMUL + "receiver*metal2.cpp", "(?<= {20})" + SIGNAL, rf"\g<0> if ({on_core(3, 2)} && block == 1) {reset}")
    matmul(ttnn, device)


def count(ttnn, device):
    plant(MATMUL + "sender_padding*.cpp", "in0_mcast_num_cores = ", r"\g<0>1 + ")
    matmul(ttnn, device)


def matmul(ttnn, device):
    a = ttnn.full([256, 256], 1.0, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
    config = ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(
        compute_with_storage_grid_size=(8, 8),
        in0_block_w=1,
        out_subblock_h=1,
        out_subblock_w=1,
        per_core_M=1,
        per_core_N=1,
        transpose_mcast=False,
        fused_activation=None,
    )
    ttnn.matmul(a, a, program_config=config)


def main():
    os.environ.setdefault("TT_METAL_KERNEL_PATH", str(Path("kernels").resolve()))
    Path(os.environ["TT_METAL_KERNEL_PATH"]).mkdir(exist_ok=True)
    import ttnn  # it reads that variable

    device = ttnn.open_device(device_id=0)
    {fault.__name__: fault for fault in (add, lost_signal, late_reset, count)}[sys.argv[1]](ttnn, device)
    ttnn.synchronize_device(device)
    ttnn.close_device(device)


main()
