"""processes.py CASE: scripts that set tt-metal's print variables themselves, and that start other processes."""

import os
import subprocess
import sys

import ttnn
from programs import full, run

SAY = 'DPRINT("say {}\\n", get_common_arg_val<uint32_t>(0));'


def say(number: int, *, add_first: bool = False) -> None:
    """Opens the chip, prints on BR and NC of cores 0,0 and 1,0, and closes it."""
    device = ttnn.open_device(device_id=0)
    if add_first:
        ttnn.add(full(device, 1.0), full(device, 1.0))
    run(device, br=SAY, nc=SAY, last_core=(1, 0), args=[number])
    ttnn.close_device(device)


def own_variables() -> None:
    os.environ.setdefault("TT_METAL_DPRINT_CORES", "1,0")
    os.environ.update(TT_METAL_DPRINT_RISCVS="NC", TT_METAL_DPRINT_FILE="own.txt")
    say(2)


def parent() -> None:
    say(1, add_first=True)
    variables = os.environ | {"TT_METAL_DPRINT_CORES": "1,0"}
    subprocess.run([sys.executable, __file__, "own_variables"], env=variables, check=True)
    with open("own.txt") as file:
        print(f"the child wrote {file.read()}", end="", flush=True)
    say(3)


{"own_variables": own_variables, "parent": parent}[sys.argv[1]]()
