#include "dataflow_api.h"
#include "debug/dprint.h"
#include "debug/dprint_pages.h"

enum class Phase : uint8_t { Fill, Drain };

void kernel_main() {
    static const uint32_t words[] = {0x3F800000, 2};
    cb_wait_front(0, 1);
    DPRINT << RAISE(1) << WAIT(1) << "stream " << SETW(4) << get_arg_val<uint32_t>(0) << ' ' << HEX() << 255 << ' '
           << OCT() << 8 << DEC() << ENDL();
    DPRINT << FIXED() << SETPRECISION(1) << F32(1.25f) << DEFAULTFLOAT() << ' ' << BF16(0x4000) << ' ' << U32(3) << ' '
           << U32_ARRAY(words, 2) << ENDL();
    DPRINT("{} {} {} {}\n", Phase::Drain, CTSTR("constant"), bf8_t(127, 0x40), bf4_t(127, 4));
    DPRINT("{}\n", dp_typed_array_t<1>(DPRINT_Float32, words));
    DPRINT("{}", TSLICE(0, 0, SliceRange::hw041(), TSLICE_INPUT_CB, TSLICE_RD_PTR));
    tt::data_movement::common::print_bf16_pages(get_read_ptr(0), 2, 2);
    cb_pop_front(0, 1);
#ifdef WITH_CALL_STACK
    DPRINT("{}\n", dp_top_callstack_t::current());
#endif
}
