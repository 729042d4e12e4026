/* The same kernel with 0, 1 and 11 sites. The differences are the shared code and a site. */
#include <dprint/kernel.h>

void kernel_main(void) {
    uint32_t tile = get_arg_val(0);
    uint32_t address = get_arg_val(1);
#if PRINTS >= 1
    DPRINT("tile {} addr {}\n", tile, address);
#endif
#if PRINTS >= 11
    DPRINT("tile {} addr {}\n", tile, address);
    DPRINT("tile {} addr {}\n", tile, address);
    DPRINT("tile {} addr {}\n", tile, address);
    DPRINT("tile {} addr {}\n", tile, address);
    DPRINT("tile {} addr {}\n", tile, address);
    DPRINT("tile {} addr {}\n", tile, address);
    DPRINT("tile {} addr {}\n", tile, address);
    DPRINT("tile {} addr {}\n", tile, address);
    DPRINT("tile {} addr {}\n", tile, address);
    DPRINT("tile {} addr {}\n", tile, address);
#endif
    __asm__ volatile("" ::"r"(tile), "r"(address));
}
