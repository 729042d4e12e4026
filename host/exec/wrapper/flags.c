#include "host/exec/wrapper/flags.h"

#include <fnmatch.h>

#include "host/exec/build/cache_files.h"
#include "util/file.h"

#define MAX_TEXT_BYTES (16u << 20)

enum kernel_kind { KIND_PROGRAM, KIND_SERVICE, KIND_FABRIC, KIND_MUX, KIND_COLLECTIVE };

static const struct {
    const char *line;
    enum kernel_kind kind;
} kinds[] = {
    {"#include \"*/tt_metal/impl/*.c*\"", KIND_SERVICE},
    {"#include \"*/tt_metal/fabric/impl/kernels/tt_fabric_mux*.c*\"", KIND_MUX},
    {"#include \"*/tt_metal/fabric/impl/*.c*\"", KIND_FABRIC},
    {"#include \"*/ttnn/operations/*ccl/*.c*\"", KIND_COLLECTIVE},
};

/* tt-metal has written the path of the kernel's source into a file one folder up. */
static enum kernel_kind find_kind(void) {
    SCOPED(bytes) text = {0};
    struct dprint_error ignored;
    file_load("../kernel_includes.hpp", MAX_TEXT_BYTES, &text, &ignored);
    file_load("../chlkc_math.cpp", MAX_TEXT_BYTES, &text, &ignored);
    char *rest = text.size == 0 ? NULL : (char *)bytes_string(&text);
    for (const char *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            if (fnmatch(kinds[i].line, line, 0) == 0) {
                return kinds[i].kind;
            }
        }
    }
    return KIND_PROGRAM;
}

/* With DEBUG_PRINT_ENABLED, fabric and CCL kernels grow and slow down. An Ethernet kernel needs that only to print. */
static void add_kind(struct call *call, const char *overlay_flags) {
    enum kernel_kind kind = find_kind();
    const bool is_ethernet = call_has(call, "-DCOMPILE_FOR_ERISC") || call_has(call, "-DCOMPILE_FOR_IDLE_ERISC");
    /* An op launches its mux as one of its own kernels. Dispatch has one too, for the way to remote chips. */
    if (kind == KIND_MUX && (is_ethernet || call_has(call, "-DDISPATCH_KERNEL=1"))) {
        kind = KIND_FABRIC;
    }
    if (kind == KIND_MUX) {
        words_add(&call->command, "-DDPRINT_MUX_KERNEL_");
    }
    if (kind == KIND_SERVICE || kind == KIND_FABRIC) {
        words_add(&call->command, "-DDPRINT_SERVICE_KERNEL_");
    }
    if (kind == KIND_FABRIC) {
        words_add(&call->command, "-DDPRINT_FABRIC_KERNEL_");
    }
    if (is_ethernet ? strstr(overlay_flags, "ETHERNET_KERNELS_=0") == NULL
                    : kind == KIND_PROGRAM || kind == KIND_SERVICE) {
        words_add(&call->command, "-DDEBUG_PRINT_ENABLED");
    }
    /* Headers that come before ours must know it too. Ours takes it back for the kernels that were asked for. */
    if (!is_ethernet && call_has(call, "-DKERNEL_BUILD") && strstr(overlay_flags, "TENSIX_KERNELS_=2") != NULL) {
        words_add(&call->command, "-DFORCE_DPRINT_OFF=1");
    }
}

static void add_name(struct call *call) {
    SCOPED_MEMORY char *folder = getcwd(NULL, 0);
    struct kernel_place place;
    if (folder != NULL && kernel_place_parse(&place, folder)) {
        words_add(&call->command, "-DDPRINT_KERNEL_NAME_=\"%s\"", place.name);
        /* For a kernel that was given as text. */
        words_add(&call->command, "-fmacro-prefix-map=../=%s/%s/", place.name, place.hash);
    }
}

void flags_add(struct call *call) {
    SCOPED(bytes) path = {0};
    SCOPED(bytes) overlay_flags = {0};
    struct dprint_error ignored; /* the compiler reports it */
    file_load(path_of(&path, "%s/" CACHE_FLAGS, call->cache.data), MAX_TEXT_BYTES, &overlay_flags, &ignored);
    add_kind(call, bytes_string(&overlay_flags));
    add_name(call);
    words_add(&call->command, "@%s", path.data);
}
