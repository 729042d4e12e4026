"""fit_sizes.py STEP...: runs kernels of a chosen size, and prints what became of each program.

A step is BYTES:PRINTS, for a writer with that much padding and that many prints beside a reader and a compute kernel,
or `reader` for the reader alone. Each kernel has waits that end at once, so its marks take room.
"""

import sys

import ttnn
from programs import COMPUTE_HEADERS, run

WAITS = "cb_wait_front(get_common_arg_val<uint32_t>(0), get_common_arg_val<uint32_t>(0));\n" * 40


def body(padding: int) -> str:
    return f'{WAITS}asm volatile("j 1f\\n.rept {padding // 4}\\nnop\\n.endr\\n1:");'


def writer(step: str) -> str:
    padding, prints = map(int, step.split(":"))
    return body(padding) + 'DPRINT("written {}\\n", 1);\n' * prints


READER = body(2000)
COMPUTE = f'{COMPUTE_HEADERS}#include "api/compute/cb_api.h"\nvoid kernel_main() {{\n{body(4000)}\n}}\n'

device = ttnn.open_device(device_id=0)
for step in sys.argv[1:]:
    others = {} if step == "reader" else {"br": writer(step), "compute": COMPUTE}
    try:
        run(device, nc=READER, args=[0], **others)
        print(step, "ran", flush=True)
    except RuntimeError as error:
        print(step, "refused:", str(error).split("info:\n")[1].splitlines()[0], flush=True)
ttnn.close_device(device)
