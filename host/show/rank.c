#include "host/show/rank.h"

#include <unistd.h>

#include "util/scanner.h"

bool rank_find(struct rank *rank, const char *const *environment, struct dprint_error *error) {
    /* Open MPI, MPICH and srun. A Slurm batch script has a rank too, but no step's size. */
    static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    uint64_t index = 0;
    uint64_t count = 1;
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *index_text = environment_get(environment, variables[i][0]);
        const char *count_text = environment_get(environment, variables[i][1]);
        if (index_text != NULL) {
            ok = parse_number(variables[i][0], index_text, UINT32_MAX, &index, error) &&
                 (count_text == NULL || parse_number(variables[i][1], count_text, UINT32_MAX, &count, error));
            break;
        }
    }
    *rank = (struct rank){(uint32_t)index, (uint32_t)count};
    return ok;
}

bool rank_expand_path(struct rank rank, const char *what, const char *pattern, struct bytes *path,
                      struct dprint_error *error) {
    char host[256] = "";
    bool distinct = rank.count <= 1 || strncmp(pattern, "/dev/", strlen("/dev/")) == 0;
    gethostname(host, sizeof host - 1);
    for (const char *at = pattern; *at != 0; at++) {
        char field = (char)(*at == '%' && at[1] != 0 && strchr("rh%", at[1]) != NULL ? *++at : 0);
        if (field == 'r') {
            bytes_printf(path, "%u", rank.index);
        } else if (field == 'h') {
            bytes_append_string(path, host);
        } else {
            bytes_append_char(path, *at);
        }
        distinct |= field == 'r';
    }
    bytes_string(path);
    if (!distinct) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "%s is '%s', which %u ranks would write at once. Put %%r into the name", what, pattern,
                           rank.count);
    }
    return !path->failed || fail_memory(error);
}
