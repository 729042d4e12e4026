#include "host/exec/environment.h"

#include "host/exec/ask/ask.h"
#include "host/exec/op_names.h"
#include "host/tool/say.h"
#include "util/file.h"
#include "util/scanner.h"

#define JIT_SERVER_VARIABLE "TT_METAL_JIT_SERVER_ENABLE"
#define NOC_RECORDING_VARIABLE "TT_METAL_RECORD_NOC_TRANSFER_DATA"
#define DEBUG_INFO_VARIABLE "TT_METAL_RISCV_DEBUG_INFO"

bool exec_environment_check(const char *const *inherited, struct dprint_error *error) {
    if (environment_get(inherited, CONTROL_VARIABLE) != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "this already runs under `tt-dprint exec`. Leave one of them out");
    }
    if (environment_get(inherited, NOC_RECORDING_VARIABLE) != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           NOC_RECORDING_VARIABLE " makes tt-metal write where the print block is. Unset it");
    }
    return true;
}

void exec_environment_complete(struct words *environment, const char *const *inherited) {
    const char *jit_server = environment_get(inherited, JIT_SERVER_VARIABLE);
    if (jit_server != NULL && strcmp(jit_server, "0") != 0) {
        say(DPRINT_NOTE,
            JIT_SERVER_VARIABLE " is left out: kernels that print through tt-dprint are built on this host");
    }
    words_add(environment, "TT_METAL_DISABLE_PRECOMPILED_FW=1");
    if (environment_get(inherited, DEBUG_INFO_VARIABLE) == NULL) {
        words_add(environment, DEBUG_INFO_VARIABLE "=1");
    }
    op_names_add_variables(inherited, environment);
    SCOPED(bytes) text = {0};
    for (const char *const *entry = inherited; *entry != NULL; entry++) {
        const char *name = path_of(&text, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (strcmp(name, JIT_SERVER_VARIABLE) != 0 &&
            environment_get((const char *const *)words_list(environment), name) == NULL) {
            words_add(environment, "%s", *entry);
        }
    }
}
