"""plant.py STEP...: runs one op for each step, with the kernels beside this file.

A step is the name of a case in cases.hpp, which may be followed by `:X,Y` for the last core; `ALL`, for one case on
each core; or `sleep`, `exit` or `nowait`. After `nowait`, the script does not wait for an op to end.
"""

import os
import re
import sys
import time
from pathlib import Path

import ttnn
from programs import run

HERE = Path(__file__).resolve().parent
CASES = re.findall(r"^    ([A-Z_]+),$", (HERE / "cases.hpp").read_text(), re.MULTILINE)
SLOW_ROUNDS = int(os.environ.get("SLOW_ROUNDS", "1"))

device = ttnn.open_device(device_id=0)
wait = True
for step in sys.argv[1:]:
    name, _, core = step.partition(":")
    if name == "nowait":
        wait = False
    elif name == "sleep":
        time.sleep(float(core))
    elif name == "exit":
        os._exit(0)
    else:
        run(
            device,
            br=str(HERE / "writer.cpp"),
            nc=str(HERE / "reader.cpp"),
            compute=str(HERE / "compute.cpp"),
            cbs=dict.fromkeys((0, 1, 2, 3, 4, 5, 16), 2),
            semaphores=2,
            last_core=(7, 1) if name == "ALL" else tuple(map(int, (core or "0,0").split(","))),
            args=[0, 1, 0] if name == "ALL" else [CASES.index(name), 0, SLOW_ROUNDS],
            wait=wait,
        )
ttnn.close_device(device)
