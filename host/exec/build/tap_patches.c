#include "host/exec/build/tap_patches.h"

#define INCLUDES "tt_metal/hw/inc/"
#define DATAFLOW INCLUDES "{api/dataflow/,}dataflow_api.h"
#define PACKER "tt_metal/hw/ckernels/{wormhole_b0,blackhole}/metal/llk_io/llk_io_pack.h"
#define UNPACKER "tt_metal/hw/ckernels/{wormhole_b0,blackhole}/metal/llk_io/llk_io_unpack.h"
#define COMPUTE "tt_metal/{hw/inc/api/compute,include/compute_kernel_api}/cb_api.h"
#define BUFFER_CLASSES INCLUDES "api/dataflow/{circular,dataflow}_buffer.h"
#define BUFFER_METHODS INCLUDES "internal/tt-1xx/dataflow_buffer.inl"

#define LIST "\\(([^()]*)\\)"
#define WITH_CALLERS_SITE "DPRINT_TAP_INLINE_ \\1(\\2 DPRINT_TAP_PARAMETER_ DPRINT_TAP_DEFAULT_)"
#define WITH_GIVEN_SITE "DPRINT_TAP_INLINE_ \\1(\\2 DPRINT_TAP_PARAMETER_)"

static const struct patch patches[] = {
    /* The two functions in which every pop ends. */
    {DATAFLOW, "void cb_pop_front" LIST "[[:space:]]*\\{", "\\0 DPRINT_SCAN_POP_(operand, num_pages);"},
    {UNPACKER, "void llk_pop_tiles" LIST "[[:space:]]*\\{", "\\0 DPRINT_SCAN_POP_(operand, num_tiles);"},

    /* The two functions in which every push ends. */
    {DATAFLOW, "(void cb_push_back)" LIST "[[:space:]]*\\{", WITH_CALLERS_SITE " { DPRINT_TAP_(operand, num_pages);"},
    {PACKER, "(inline void llk_push_tiles)" LIST "[[:space:]]*\\{",
     WITH_CALLERS_SITE " { DPRINT_TAP_(operand, num_tiles);"},

    /* Those that lead there. */
    {COMPUTE, "(void cb_push_back)" LIST, WITH_CALLERS_SITE},
    {BUFFER_CLASSES, "(void push_back)" LIST, WITH_CALLERS_SITE},
    {BUFFER_CLASSES, "(void push_back_impl)" LIST, WITH_GIVEN_SITE},
    {BUFFER_METHODS, "(void DataflowBuffer::push_back_impl)" LIST, WITH_GIVEN_SITE},

    /* And their calls. */
    {COMPUTE, "llk_push_tiles<false, false>\\(cbid, ntiles", "\\0 DPRINT_TAP_ARGUMENT_"},
    {BUFFER_CLASSES, "(llk_push_tiles<false, false>|cb_push_back)\\(cb_id_, num_pages", "\\0 DPRINT_TAP_ARGUMENT_"},
    {BUFFER_CLASSES, "\\{ push_back_impl\\(num_entries", "\\0 DPRINT_TAP_ARGUMENT_"},
    {BUFFER_METHODS, "(llk_push_tiles<false, false>|cb_push_back)\\(logical_dfb_id_, num_entries",
     "\\0 DPRINT_TAP_ARGUMENT_"},
};

static const char *const hooked[] = {"cb_pop_front", "llk_pop_tiles", "cb_push_back", "llk_push_tiles"};

const struct patch_set tap_patches = {"dprint/tt_metal_taps.hpp", patches, COUNT_OF(patches), hooked, COUNT_OF(hooked)};
