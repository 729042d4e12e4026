/* Two tapped tiles. The second has a NaN if the argument is 1. It calls the tap as tt-metal's patched headers do. */
#include <dprint/kernel.h>

#include <dprint/kernel/tap.hpp>

DPRINT_ALWAYS_ void push(const dprint_::push_site &site = DPRINT_CALLERS_SITE_) {
    dprint_::tap_pages(dprint_::register_push_site(site, dprint_::count_to<4>{}), 2, 1, cb_interface[2].tiles_received,
                       true);
    cb_push_back(2, 1);
}

void kernel_main() {
    push();
    ((volatile uint16_t *)get_write_ptr(2))[5] = get_arg_val<uint32_t>(0) == 1 ? 0x7FC0 : 0x3F80;
    push();
}
