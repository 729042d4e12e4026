"""The ttnn half of ttnn_figures.py. `ttnn_kernels.py NAME...` runs these measurements, and a kernel prints each result.

A measuring kernel leaves its result in L1 and the next op prints it, so a filter can rule the first one out. It runs
on BRISC, or on NCRISC if its name has `nc_` in front.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

import ttnn
from programs import DATAFLOW_HEADERS, run

SERVER = os.environ.get("TT_DPRINT_SERVER")
SLOW_CLOCKS = 1000  # a print that takes longer has waited for the host
ROWS = 'for (uint8_t r = 0; r < 32; r++) { DPRINT("{}", TSLICE(0, 0, (SliceRange{r, uint8_t(r + 1), 1, 0, 32, 1}), '
ROWS += "TSLICE_INPUT_CB, TSLICE_RD_PTR)); }"
TILE = "DPRINT_TILE(0, 0);" if SERVER else ROWS
RING_PLACES = Path(__file__).resolve().parent.parent / "kernel/ring_places.h"
PRELUDE = """
static uint32_t now() { return *reinterpret_cast<volatile uint32_t *>(RISCV_DEBUG_REG_WALL_CLOCK_L); }
static volatile uint32_t &result() { return *reinterpret_cast<volatile uint32_t *>(get_write_ptr(1)); }
"""
# `loop` is the cost of the loop around the prints, which the others include.
LOOP = "const uint32_t start = now();\nfor (uint32_t i = 0; i < 500; i++) {{ {} }}\nresult() = now() - start;"
BODIES = {
    "loop": LOOP.format('asm volatile("" :: "r"(i));'),
    "prints": LOOP.format('DPRINT("{} {}\\n", i, start);'),
    "first": 'const uint32_t start = now();\nDPRINT("{} {}\\n", start, start);\nresult() = now() - start;',
    "edited": f'DPRINT("{{}}\\n", now() + {os.getpid()});\nresult() = 0;',
    "burst": f"""
        uint32_t count = 0;
        for (uint32_t start = now(); count < 5000; count++, start = now()) {{
            DPRINT("{{}} {{}}\\n", count, start);
            if (count > 0 && now() - start > {SLOW_CLOCKS}) break;
        }}
        result() = count;""",
    "tile": f"""
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);
        DPRINT("the first print of a launch also sends a mark\\n");
        const uint32_t start = now();
        {TILE}
        result() = now() - start;""",
    # The slowest of the tiles that start at each word of the ring.
    "wrapped": """
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);
        DPRINT("the first print of a launch opens the ring\\n");
        uint32_t most = 0;
        for (uint32_t place = 0; place < ring_words(); place++) {
            ring_go_to(place);
            const uint32_t start = now();
            DPRINT_TILE(0, 0);
            const uint32_t clocks = now() - start;
            most = clocks > most ? clocks : most;
        }
        result() = most;""",
    **{
        f"size{count}": "const uint32_t a = now(), b = now();\n"
        + "".join(f'DPRINT("{site}: {{}} {{}}\\n", a, b);\n' for site in range(count))
        for count in (0, 1, 11, 21)
    },
}


def launch(device: ttnn.MeshDevice, name: str, body: str) -> None:
    path = Path(f"{name}.cpp").resolve()
    helpers = f'#include "{RING_PLACES}"\n' if name == "wrapped" else ""
    path.write_text(f"{DATAFLOW_HEADERS}{helpers}{PRELUDE}void kernel_main() {{\n{body}\n}}\n")
    run(device, **{"nc" if name.startswith("nc_") else "br": str(path)}, cbs={0: 1, 1: 1})


def main() -> None:
    device = ttnn.open_device(device_id=0)
    for name in sys.argv[1:]:
        if name == "burst" and SERVER:
            os.kill(int(SERVER), signal.SIGSTOP)
            subprocess.Popen(["sh", "-c", f"sleep 12; kill -CONT {SERVER}"])
        measurement = name.removeprefix("nc_")
        launch(device, name, BODIES[measurement])
        launch(device, name.replace(measurement, "report"), 'DPRINT("result {}\\n", uint32_t(result()));')
    ttnn.close_device(device)


main()
