// An ordinary tt-metal kernel. It reads one tile of a tensor, and prints a corner of it.
#include "api/dataflow/dataflow_api.h"
#include "api/debug/dprint.h"

void kernel_main() {
    const uint32_t address = get_common_arg_val<uint32_t>(0);
    const InterleavedAddrGen<true> tensor = {.bank_base_address = address, .page_size = get_tile_size(0)};

    cb_reserve_back(0, 1);
    noc_async_read(tensor.get_noc_addr(0), get_write_ptr(0), get_tile_size(0));
    noc_async_read_barrier();
    cb_push_back(0, 1);

    DPRINT("read a tile of {} bytes\n", get_tile_size(0));
    const SliceRange corner = {.h0 = 0, .h1 = 2, .hs = 1, .w0 = 0, .w1 = 4, .ws = 1};
    DPRINT("{}", TSLICE(0, 0, corner, TSLICE_INPUT_CB, TSLICE_RD_PTR));
}
