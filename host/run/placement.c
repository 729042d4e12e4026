#include "host/run/placement.h"

#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "host/tool/say.h"

const char *take_risc_prefix(const char *text, struct risc_list *riscs) {
    char names[128];
    size_t size = strcspn(text, "=");
    struct risc_list found;
    struct dprint_error ignored;
    snprintf(names, sizeof names, "%.*s", (int)size, text);
    if (text[size] == 0 || !risc_list_parse(&found, "RISC", names, &ignored)) {
        return text;
    }
    *riscs = found;
    return text + size + 1;
}

const char *language_of(const char *path) {
    const char *suffix = strrchr(path, '.');
    if (suffix != NULL &&
        (strcasecmp(suffix, ".cpp") == 0 || strcasecmp(suffix, ".cc") == 0 || strcasecmp(suffix, ".cxx") == 0)) {
        return "c++";
    }
    return suffix != NULL && strcasecmp(suffix, ".c") == 0 ? "c" : NULL;
}

static bool place_on(struct placement *placement, struct program *programs, const char *path, struct risc_list riscs,
                     struct dprint_error *error) {
    const struct arch *arch = arch_get(programs->arch);
    bool placed = false;
    /* `all` means the RISCs of a Tensix core. */
    if (riscs.masks[DPRINT_TENSIX] == UINT32_MAX) {
        riscs = (struct risc_list){.masks[DPRINT_TENSIX] = UINT32_MAX};
    }
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        uint32_t mask = riscs.masks[type] & arch_risc_mask(arch, type);
        FOR_EACH_RISC(risc, mask) {
            if (((placement->source_riscs[type] | programs[type].riscs) >> risc & 1) != 0) {
                return dprint_fail(error, DPRINT_ERROR_USAGE,
                                   "%s: %s already has a kernel. Place each one, as in BR=reader.cpp NC=writer.cpp",
                                   path, arch_risc(arch, type, risc).name);
            }
            if (language_of(path) != NULL) {
                placement->sources[type][risc] = path;
                placement->source_riscs[type] |= 1u << risc;
            } else if (!program_add_kernel(&programs[type], path, risc, error)) {
                return false;
            } else if (!programs[type].kernels[risc].file.section.has_layout) {
                say(DPRINT_WARNING,
                    "%s has no " DPRINT_SECTION " section, so no print of it can be shown. It was stripped, or built "
                    "with printing off or without `tt-dprint cflags`",
                    path);
            }
            placed = true;
        }
    }
    return placed || dprint_fail(error, DPRINT_ERROR_USAGE, "%s: a %s has no such RISC", path, arch->name);
}

/* An ELF file that is not placed says itself where it belongs. */
static bool find_own_risc(const char *path, struct risc_list *riscs, struct dprint_error *error) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    bool ok = kernel_file_open(&file, path, error);
    if (ok && file.section.has_layout) {
        *riscs = (struct risc_list){0};
        riscs->masks[file.section.layout.core_type] = 1u << file.section.layout.risc;
    } else if (!ok && file.contents.size != 0 && file.elf == NULL) {
        dprint_fail(error, DPRINT_ERROR_USAGE, "%s is neither a .c or .cpp file nor an ELF file", path);
    }
    return ok;
}

/* Without --riscs, a kernel runs on the first RISC of the first type of core that an option names. */
static struct risc_list usual_riscs(const struct run_options *options) {
    struct risc_list first = {0};
    uint32_t type = 0;
    while (type < DPRINT_CORE_TYPE_COUNT && !options->on[type].given) {
        type++;
    }
    first.masks[type < DPRINT_CORE_TYPE_COUNT ? type : DPRINT_TENSIX] = 1;
    return options->riscs.given ? options->riscs.list : first;
}

bool build_place(struct placement *placement, char *const *operands, const struct run_options *options,
                 struct program *programs, struct dprint_error *error) {
    const struct risc_list usual = usual_riscs(options);
    for (char *const *operand = operands; *operand != NULL; operand++) {
        struct risc_list riscs = usual;
        const char *path = take_risc_prefix(*operand, &riscs);
        if (access(path, R_OK) != 0) {
            fail_system(error,
                        strchr(path, '=') != NULL ? "%s is no RISC=KERNEL with a known RISC, and cannot be read"
                                                  : "cannot read %s",
                        path);
            error->status = DPRINT_ERROR_USAGE;
            return false;
        }
        if ((path == *operand && language_of(path) == NULL && !find_own_risc(path, &riscs, error)) ||
            !place_on(placement, programs, path, riscs, error)) {
            return false;
        }
    }
    return true;
}
