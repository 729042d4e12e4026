#include "dataflow_api.h"
#include "debug/dprint.h"

void kernel_main() {
    DPRINT("about to wait\n");
    cb_wait_front(0, 1);
}
