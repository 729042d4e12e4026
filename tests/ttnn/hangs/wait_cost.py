"""Prints the clocks of 100 waits of each kind, none of which has to block."""

import ttnn
from programs import run

CLOCK = "*reinterpret_cast<volatile uint32_t *>(RISCV_DEBUG_REG_WALL_CLOCK_L)"


def timed(name, wait, printer="DPRINT"):
    return f"""{{
        uint32_t start = {CLOCK};
        _Pragma("GCC unroll 1") for (uint32_t i = 0; i < 100; i++) {{ {wait}; }}
        uint32_t end = {CLOCK};
        {printer}("{name} {{}}\\n", end - start);
    }}"""


device = ttnn.open_device(device_id=0)
run(
    device,
    br="cb_push_back(0, 1); cb_push_back(1, 1);"
    "auto *semaphore = reinterpret_cast<volatile uint32_t *>(get_semaphore(0));"
    + timed("pages", "cb_wait_front(0, 1)")
    + timed("room", "cb_reserve_back(0, 1)")
    + timed("semaphore", "noc_semaphore_wait(semaphore, 0)")
    + timed("barrier", "noc_async_write_barrier()"),
    compute="cb_wait_front(1, 1);"
    + timed("compute-pages", "cb_wait_front(1, 1)", "DPRINT_UNPACK")
    + timed("compute-room", "cb_reserve_back(16, 1)", "DPRINT_PACK"),
    cbs={0: 2, 1: 2, 16: 2},
    semaphores=1,
)
ttnn.close_device(device)
