// Prints once BRISC has marked a wait, so that a test knows when its signal will find BRISC there.
#include "dataflow_api.h"
#include "debug/dprint.h"

void kernel_main() {
    while (*DPRINT_AT_(dprint_word_, DPRINT_WAIT_SLOT_OFFSET(DPRINT_RINGS_, DPRINT_BRISC)) == 0) {
    }
    DPRINT("BR waits\n");
}
