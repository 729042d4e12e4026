// Would send the tiles of CB 1 on. Here it prints them.
#include "dataflow_api.h"
#include "debug/dprint.h"

void kernel_main() {
    for (uint32_t tile = 0; tile < 2; tile++) {
        cb_wait_front(1, 1);
        DPRINT_TILE(1, 0);
        cb_pop_front(1, 1);
    }
}
