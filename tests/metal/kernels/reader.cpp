#include "dataflow_api.h"
#include "debug/dprint.h"
#include "debug/dprint_pages.h"

enum class Phase : uint8_t { Fill, Push };

static __attribute__((noinline)) void report_place() {
    DPRINT("{}\n", dp_top_callstack_t::current(0));
}

void kernel_main() {
    cb_reserve_back(0, 1);
    auto *values = reinterpret_cast<volatile uint16_t *>(get_write_ptr(0));
    for (uint32_t i = 0; i < 1024; i++) {
        values[i] = static_cast<uint16_t>(0x3F80 + i);
    }
    DPRINT("{} {} {:#x}\n", Phase::Fill, CTSTR("constant"), 255u);
    DPRINT << "stream " << SETW(4) << 7 << ENDL();
    tt::data_movement::common::print_bf16_pages(get_write_ptr(0), 2, 2);
    DPRINT_TILE(5, 0);
    report_place();
    cb_push_back(0, 1);
}
