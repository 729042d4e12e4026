#include "host/run/build.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/run/compiler.h"
#include "host/run/kernel_flags.h"
#include "util/file.h"

#define MAX_LOG_BYTES (16u << 20)

struct build {
    const struct live_options *live;
    const struct run_options *options;
    struct bytes compiler;
    struct resources resources;
    struct bytes scratch;
    struct bytes shown_log; /* one file built for five RISCs has the same errors five times */
};

static const char *scratch_file(const struct build *build, struct bytes *path, uint32_t risc, const char *suffix) {
    path->size = 0;
    bytes_printf(path, "%s/%u.%s", build->scratch.data, risc, suffix);
    return bytes_string(path);
}

static pid_t start_compiler(struct build *build, struct words *command, uint32_t risc, const char *suffix,
                            struct dprint_error *error) {
    struct bytes path = {0};
    words_add(command, "-fdiagnostics-color=%s",
              isatty(STDERR_FILENO) && environment_get(own_environment(), "NO_COLOR") == NULL ? "always" : "never");
    words_add(command, "-o%s", scratch_file(build, &path, risc, suffix));
    pid_t process = process_start(words_list(command), environ, scratch_file(build, &path, risc, "log"), error);
    if (process < 0) {
        fail_within(error, COMPILER_ADVICE);
        error->status = DPRINT_ERROR_USAGE;
    }
    words_free(command);
    bytes_free(&path);
    return process;
}

/* Leaves its messages in `log`, and returns whether it succeeded. */
static bool await_compiler(const struct build *build, pid_t process, uint32_t risc, struct bytes *log) {
    struct bytes path = {0};
    struct dprint_error ignored;
    bool ok = process_wait(process) == 0;
    log->size = 0;
    file_load(scratch_file(build, &path, risc, "log"), MAX_LOG_BYTES, log, &ignored);
    bytes_free(&path);
    return ok;
}

static void show_log(struct build *build, struct bytes *log) {
    if (strstr(bytes_string(&build->shown_log), bytes_string(log)) == NULL) {
        fputs(log->data, stderr);
        bytes_append(&build->shown_log, log->data, log->size);
    }
}

static pid_t start_compiling(struct build *build, const char *source, const struct dprint_layout *layout,
                             const char *dialect, struct dprint_error *error) {
    struct words command = {0};
    compiler_start_command(&command, build->compiler.data);
    flags_add_compile(&command, &build->resources, layout);
    VECTOR_FOR(macro, &build->options->macros) {
        words_add(&command, "-D%s", *macro);
    }
    VECTOR_FOR(folder, &build->options->include_folders) {
        words_add(&command, "-I%s", *folder);
    }
    if (strcmp(language_of(source), "c++") == 0) {
        words_add(&command, "-fno-rtti");
    }
    if (dialect != NULL) {
        words_add(&command, "-DDPRINT_DIALECT=%s", dialect);
    }
    words_add(&command, "-c");
    words_add(&command, "-x%s", language_of(source));
    words_add(&command, "%s%s", *source == '-' || *source == '@' ? "./" : "", source);
    live_options_add_flags(build->live, &command);
    return start_compiler(build, &command, layout->risc, "o", error);
}

/* For the mistakes whose cure the compiler cannot know. */
static const char *advice_for(const char *log) {
    static const char *const advice[][2] = {
        {"undefined reference to `kernel_main", ". A kernel starts at `void kernel_main(void)`"},
        {"undefined reference to `DPRINT", ". It needs #include <dprint/kernel.h>"},
        {"noc_async_", ". `run` has no NoC; a kernel that needs one runs under `tt-dprint exec`"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++) {
        if (strstr(log, advice[i][0]) != NULL) {
            return advice[i][1];
        }
    }
    return "";
}

static bool refuse_source(struct build *build, const struct program *program, const char *source, uint32_t risc,
                          const char *step, struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_USAGE, "%s does not %s for %s%s", source, step,
                       arch_risc(arch_get(program->arch), program->core_type, risc).name,
                       advice_for(bytes_string(&build->shown_log)));
}

/* One RISC's source, over the dialects that are tried for it. */
struct compilation {
    pid_t process;
    bool succeeded;
    struct bytes log; /* of the try that succeeded, or else of the one with the fewest errors */
};

static size_t count_errors(struct bytes *log) {
    size_t count = 0;
    for (const char *at = bytes_string(log); (at = strstr(at, "error")) != NULL; at++) {
        count++;
    }
    return count;
}

static void finish_try(const struct build *build, struct compilation *compilation, uint32_t risc, bool is_first) {
    struct bytes log = {0};
    compilation->succeeded = await_compiler(build, compilation->process, risc, &log);
    if (is_first || compilation->succeeded || count_errors(&log) < count_errors(&compilation->log)) {
        compilation->log.size = 0;
        bytes_append(&compilation->log, log.data, log.size);
    }
    bytes_free(&log);
}

/* Compiles for these RISCs at the same time. A null dialect is the default one, which is tried first. */
static bool try_dialect(struct build *build, const char *const *sources, uint32_t riscs, struct dprint_layout layout,
                        const char *dialect, struct compilation *compilations, struct dprint_error *error) {
    uint32_t started = 0;
    FOR_EACH_RISC(risc, riscs) {
        layout.risc = risc;
        compilations[risc].process = start_compiling(build, sources[risc], &layout, dialect, error);
        if (compilations[risc].process < 0) {
            break;
        }
        started |= 1u << risc;
    }
    FOR_EACH_RISC(risc, started) {
        finish_try(build, &compilations[risc], risc, dialect == NULL);
    }
    return started == riscs;
}

static bool names_dialect(const text_vector *macros) {
    VECTOR_FOR(macro, macros) {
        if (strncmp(*macro, "DPRINT_DIALECT=", strlen("DPRINT_DIALECT=")) == 0) {
            return true;
        }
    }
    return false;
}

/* A C++ kernel that does not compile may be one that only tt-metal's own macros take: see dprint/kernel/dialect.h. */
static bool compile_all(struct build *build, const struct placement *placement, const struct program *program,
                        struct dprint_layout layout, struct dprint_error *error) {
    static const char *const dialects[] = {NULL, "DPRINT_FORMATS", "DPRINT_STREAMS"};
    const char *const *sources = placement->sources[program->core_type];
    struct compilation compilations[DPRINT_MAX_RISCS] = {0};
    uint32_t to_try = placement->source_riscs[program->core_type];
    size_t tries = names_dialect(&build->options->macros) ? 1 : COUNT_OF(dialects);
    bool ok = true;
    for (size_t i = 0; ok && i < tries; i++) {
        ok = try_dialect(build, sources, to_try, layout, dialects[i], compilations, error);
        FOR_EACH_RISC(risc, placement->source_riscs[program->core_type]) {
            if (compilations[risc].succeeded || strcmp(language_of(sources[risc]), "c++") != 0) {
                to_try &= ~(1u << risc);
            }
        }
    }
    FOR_EACH_RISC(risc, placement->source_riscs[program->core_type]) {
        show_log(build, &compilations[risc].log);
        bytes_free(&compilations[risc].log);
        if (ok && !compilations[risc].succeeded) {
            ok = refuse_source(build, program, sources[risc], risc, "compile", error);
        }
    }
    return ok;
}

/* One after another, since each goes where the last one ended. */
static bool link_kernel(struct build *build, const char *source, struct program *program, uint32_t risc,
                        uint32_t lowest, struct dprint_error *error) {
    struct words command = {0};
    struct bytes path = {0};
    compiler_start_command(&command, build->compiler.data);
    words_add(&command, "%s", scratch_file(build, &path, risc, "o"));
    flags_add_link(&command, &build->resources, program->end > lowest ? program->end : lowest);
    pid_t process = start_compiler(build, &command, risc, "elf", error);
    if (process < 0) {
        bytes_free(&path);
        return false;
    }
    struct bytes log = {0};
    bool linked = await_compiler(build, process, risc, &log);
    show_log(build, &log);
    bool ok = linked ? program_add_built_kernel(program, scratch_file(build, &path, risc, "elf"), source, risc, error)
                     : refuse_source(build, program, source, risc, "link", error);
    bytes_free(&log);
    bytes_free(&path);
    return ok;
}

bool build_sources(const struct placement *placement, const struct live_options *live,
                   const struct run_options *options, struct program *program, uint32_t shown,
                   struct dprint_error *error) {
    uint32_t riscs = placement->source_riscs[program->core_type];
    struct build build = {.live = live, .options = options};
    struct dprint_layout layout = program->layout;
    if (riscs == 0) {
        return true;
    }
    if (layout.bytes == 0) {
        layout =
            (struct dprint_layout){.arch = program->arch, .core_type = program->core_type, .risc_mask = riscs & shown};
        if (!layout_choose(&layout, live, error)) {
            return false;
        }
    } else if ((riscs & shown & ~layout.risc_mask) != 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "the print block of the ELF files has no ring for the RISCs of the sources. Build them with "
                           "`tt-dprint cflags --riscs` and all of the core's RISCs");
    }
    bool ok = resources_find(&build.resources, error) && scratch_create(&build.scratch, error) &&
              compiler_find(own_environment(), build.scratch.data, &build.compiler, error) &&
              compile_all(&build, placement, program, layout, error);
    FOR_EACH_RISC(risc, riscs) {
        ok = ok && link_kernel(&build, placement->sources[program->core_type][risc], program, risc,
                               program_align(layout.address + layout.bytes), error);
    }
    scratch_remove(&build.scratch);
    resources_free(&build.resources);
    bytes_free(&build.compiler);
    bytes_free(&build.shown_log);
    return ok;
}
