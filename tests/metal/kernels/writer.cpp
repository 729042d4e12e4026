#include "dataflow_api.h"
#include "debug/dprint.h"

void kernel_main() {
    cb_wait_front(16, 1);
    DPRINT_CB(16);
    DPRINT_TILE(16, 0);
    cb_pop_front(16, 1);
}
