#include "host/exec/build/plain_build.h"

#include "util/file.h"

#define PRINT_MACRO "DEBUG_PRINT_ENABLED"

void plain_build_silence_llk(struct overlay *overlay) {
    static const char *const suffixes[] = {"", "_math", "_pack", "_unpack"};
    SCOPED(bytes) path = {0};
    SCOPED(bytes) text = {0};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        text.size = 0;
        path_of(&path, "tt_metal/tt-llk/common/tensor_shape_coverage%s.h", suffixes[i]);
        if (!tree_read(overlay->tree, bytes_string(&path), &text)) {
            continue;
        }
        for (char *macro = (char *)bytes_string(&text); (macro = strstr(macro, PRINT_MACRO)) != NULL;) {
            *macro = 'X'; /* a name that nobody defines */
        }
        overlay_add_file(overlay, bytes_string(&path), &text);
    }
}

/* tt-metal's loader moves a kernel only if it was linked for that RAM. */
void plain_build_leave_ethernet_iram(struct overlay *overlay) {
    static const char *const scripts[] = {"runtime/hw/toolchain/wormhole/erisc-b0-app",
                                          "runtime/hw/toolchain/wormhole/erisc-b0-kernel"};
    SCOPED(bytes) path = {0};
    SCOPED(bytes) text = {0};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        text.size = 0;
        if (tree_read(overlay->tree, path_of(&path, "%s.ld", scripts[i]), &text)) {
            overlay_add_file(overlay, path_of(&path, "%s_iram.ld", scripts[i]), &text);
        }
    }
    words_add(&overlay->flags, "-UENABLE_IRAM");
}
