#include "dataflow_api.h"
#include "debug/dprint.h"

void kernel_main() {
    DPRINT("last words without a line end");
}
