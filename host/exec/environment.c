#include "host/exec/environment.h"

#include "host/exec/build/inbox.h"
#include "host/exec/op_names.h"
#include "host/server/selection.h"
#include "host/tool/say.h"
#include "util/file.h"
#include "util/scanner.h"

#define JIT_SERVER_VARIABLE "TT_METAL_JIT_SERVER_ENABLE"
#define NOC_RECORDING_VARIABLE "TT_METAL_RECORD_NOC_TRANSFER_DATA"
#define DEBUG_INFO_VARIABLE "TT_METAL_RISCV_DEBUG_INFO"

bool exec_environment_check(const char *const *inherited, struct dprint_error *error) {
    if (environment_get(inherited, INBOX_VARIABLE) != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "this already runs under `tt-dprint exec`. Leave one of them out");
    }
    if (environment_get(inherited, NOC_RECORDING_VARIABLE) != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           NOC_RECORDING_VARIABLE " makes tt-metal write where the print block is. Unset it");
    }
    return true;
}

/* The compiler wrapper is among the processes, and has inherited what a script has set since its start. */
bool exec_environment_check_process(pid_t process, struct dprint_error *error) {
    static const char *const entries[] = {VARIABLE_PREFIX "CORES=", VARIABLE_PREFIX "ETH_CORES="};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (processes_has_variable(process, entries[i])) {
            return dprint_fail(error, DPRINT_ERROR_USAGE,
                               "the command sets %s... itself, which starts tt-metal's own print server. Set that "
                               "variable in front of `tt-dprint exec` instead",
                               entries[i]);
        }
    }
    return true;
}

/* Without its print variables, tt-metal starts no server of its own. A compile server lacks our overlay. */
static bool is_withheld(const char *name) {
    return strncmp(name, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0 || strcmp(name, JIT_SERVER_VARIABLE) == 0;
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
    struct bytes text = {0};
    for (const char *const *entry = inherited; *entry != NULL; entry++) {
        const char *name = path_of(&text, "%.*s", (int)strcspn(*entry, "="), *entry);
        if (!is_withheld(name) && environment_get((const char *const *)words_list(environment), name) == NULL) {
            words_add(environment, "%s", *entry);
        }
    }
    bytes_free(&text);
}
