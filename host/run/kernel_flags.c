#include "host/run/kernel_flags.h"

#include <dprint/launch.h>
#include <inttypes.h>

#include "decoder/wire/layout.h"

#define DEFAULT_BLOCK_BYTES 4096u

bool layout_choose(struct dprint_layout *layout, const struct live_options *options, struct dprint_error *error) {
    uint32_t rings = layout->risc_mask == 0 ? 1 : (uint32_t)__builtin_popcount(layout->risc_mask);
    uint32_t fewest = layout_fewest_bytes(rings);
    uint64_t bytes = options->buffer_size.given ? options->buffer_size.value : DEFAULT_BLOCK_BYTES;
    if (bytes > layout_most_bytes()) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "--buffer-size %" PRIu64 " is too large: the most is %u bytes",
                           bytes, layout_most_bytes());
    }
    layout->when_full =
        options->when_full.given ? options->when_full.index : DPRINT_DEFAULT_WHEN_FULL(layout->core_type);
    layout_make(layout, DPRINT_LAUNCH_BLOCK_ADDRESS, (uint32_t)bytes);
    return bytes >= fewest ||
           dprint_fail(error, DPRINT_ERROR_USAGE, "--buffer-size %u is too small: %u printing RISC%s at least %u bytes",
                       (uint32_t)bytes, rings, rings == 1 ? " needs" : "s need", fewest);
}

void flags_add_target(struct words *flags) {
    words_add(flags, "-march=rv32im");
    words_add(flags, "-mabi=ilp32");
}

void flags_add_compile(struct words *flags, const struct resources *resources, const struct dprint_layout *layout) {
    /* Without macro tracking, an error names the kernel's line and not ten of ours. */
    static const char *const fixed[] = {"-O2",
                                        "-g",
                                        "-ftrack-macro-expansion=0",
                                        "-ffreestanding",
                                        "-fno-exceptions",
                                        "-ffunction-sections",
                                        "-fdata-sections",
                                        "-include",
                                        "dprint/start.h"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        words_add(flags, "%s", fixed[i]);
    }
    words_add(flags, "-I%s/include", resources->kernel);
    words_add(flags, "-I%s/print", resources->kernel);
    words_add(flags, "-I%s/runtime", resources->kernel);
    words_add(flags, "-DDPRINT_ARCH=%u", layout->arch);
    words_add(flags, "-DDPRINT_CORE_TYPE=%u", layout->core_type);
    words_add(flags, "-DDPRINT_RISC=%u", layout->risc);
    words_add(flags, "-DDPRINT_RISC_MASK=0x%x", layout->risc_mask);
    words_add(flags, "-DDPRINT_BLOCK_ADDRESS=0x%x", layout->address);
    words_add(flags, "-DDPRINT_BLOCK_BYTES=%u", layout->bytes);
    words_add(flags, "-DDPRINT_WHEN_FULL=%u", layout->when_full);
    words_add(flags, "-DDPRINT_LOG_DEPTH=%u", layout->log_depth);
}

void flags_add_link(struct words *flags, const struct resources *resources, uint32_t load_address) {
    words_add(flags, "-nostdlib");
    words_add(flags, "-Wl,--gc-sections,--defsym=dprint_default_address=0x%x", load_address);
    words_add(flags, "-T%s/runtime/kernel.ld", resources->kernel);
}
