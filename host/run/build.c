#include "host/run/build.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/exec/build/dialect.h"
#include "host/run/compiler.h"
#include "host/run/kernel_flags.h"
#include "host/tool/stop.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/scanner.h"

#define POLL_PERIOD_NS NS_PER_MS

struct build {
    const struct live_options *live;
    const struct run_options *options;
    struct bytes compiler;
    struct resources resources;
    struct bytes scratch;
    struct bytes shown_log; /* one file built for five RISCs has the same errors five times */
};

static const char *scratch_file(const struct build *build, struct bytes *path, uint32_t risc, const char *suffix) {
    return path_of(path, "%s/%u.%s", build->scratch.data, risc, suffix);
}

static void add_output(const struct build *build, struct words *command, uint32_t risc, const char *suffix) {
    SCOPED(bytes) path = {0};
    words_add(command, "-fdiagnostics-color=%s",
              isatty(STDERR_FILENO) && environment_get(own_environment(), "NO_COLOR") == NULL ? "always" : "never");
    words_add(command, "-o%s", scratch_file(build, &path, risc, suffix));
}

static bool advise_on_compiler(struct dprint_error *error) {
    fail_within(error, COMPILER_ADVICE);
    error->status = DPRINT_ERROR_USAGE;
    return false;
}

static bool check_not_stopped(struct dprint_error *error) {
    return stop_signal() == 0 || dprint_fail(error, DPRINT_ERROR_TIMEOUT, "%s while building", stop_reason());
}

static void show_log(struct build *build, struct bytes *log) {
    if (strstr(bytes_string(&build->shown_log), bytes_string(log)) == NULL) {
        fputs(log->data, stderr);
        bytes_append(&build->shown_log, log->data, log->size);
    }
}

static void add_compile_command(struct build *build, const char *source, const struct dprint_layout *layout,
                                struct words *command) {
    compiler_start_command(command, build->compiler.data);
    flags_add_compile(command, &build->resources, layout);
    VECTOR_FOR(macro, &build->options->macros) {
        words_add(command, "-D%s", *macro);
    }
    VECTOR_FOR(folder, &build->options->include_folders) {
        words_add(command, "-I%s", *folder);
    }
    if (strcmp(language_of(source), "c++") == 0) {
        words_add(command, "-fno-rtti");
    }
    words_add(command, "-c");
    words_add(command, "-x%s", language_of(source));
    words_add(command, "%s%s", *source == '-' || *source == '@' ? "./" : "", source);
    live_options_add_flags(build->live, command);
    add_output(build, command, layout->risc, "o");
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

static bool names_dialect(const text_vector *macros) {
    VECTOR_FOR(macro, macros) {
        if (strncmp(*macro, "DPRINT_DIALECT=", strlen("DPRINT_DIALECT=")) == 0) {
            return true;
        }
    }
    return false;
}

/* A C++ kernel that does not compile may be one that only tt-metal's own macros take. */
static const char *const *other_dialects(const struct build *build, const char *source) {
    static const char *const tt_metals[] = {"DPRINT_FORMATS", "DPRINT_STREAMS", NULL};
    static const char *const none[] = {NULL};
    return strcmp(language_of(source), "c++") == 0 && !names_dialect(&build->options->macros) ? tt_metals : none;
}

/* It looks at all of them in turn, so that one's next try need not wait for another, and a signal for none. */
static bool await_compilations(struct compilation *compilations, uint32_t riscs, struct dprint_error *error) {
    for (uint32_t running = riscs; running != 0; sleep_ns(POLL_PERIOD_NS)) {
        if (!check_not_stopped(error)) {
            return false;
        }
        FOR_EACH_RISC(risc, running) {
            if (subprocess_has_ended(&compilations[risc].compiler) &&
                !compilation_continue(&compilations[risc], error)) {
                return false;
            }
            if (!compilation_is_running(&compilations[risc])) {
                running &= ~(1u << risc);
            }
        }
    }
    return true;
}

static bool compile_all(struct build *build, const struct placement *placement, const struct program *program,
                        struct dprint_layout layout, struct dprint_error *error) {
    const char *const *sources = placement->sources[program->core_type];
    const uint32_t riscs = placement->source_riscs[program->core_type];
    struct compilation compilations[DPRINT_MAX_RISCS] = {0};
    bool ok = check_not_stopped(error);
    FOR_EACH_RISC(risc, riscs) {
        struct compilation *compilation = &compilations[risc];
        layout.risc = risc;
        compilation->other_dialects = other_dialects(build, sources[risc]);
        compilation->compiler.has_own_group = true;
        add_compile_command(build, sources[risc], &layout, &compilation->command);
        ok = ok && (compilation_start(compilation, error) || advise_on_compiler(error));
    }
    const bool have_ended = ok && await_compilations(compilations, riscs, error);
    ok = have_ended;
    FOR_EACH_RISC(risc, riscs) {
        if (have_ended) {
            show_log(build, &compilations[risc].messages);
        }
        if (ok && compilations[risc].status != 0) {
            ok = refuse_source(build, program, sources[risc], risc, "compile", error);
        }
        compilation_free(&compilations[risc]);
    }
    return ok;
}

/* One after another, since each goes where the last one ended. */
static bool link_kernel(struct build *build, const char *source, struct program *program, uint32_t risc,
                        uint32_t lowest, struct dprint_error *error) {
    SCOPED(words) command = {0};
    SCOPED(bytes) path = {0};
    SCOPED(bytes) log = {0};
    compiler_start_command(&command, build->compiler.data);
    words_add(&command, "%s", scratch_file(build, &path, risc, "o"));
    flags_add_link(&command, &build->resources, program->end > lowest ? program->end : lowest);
    add_output(build, &command, risc, "elf");
    const bool linked = subprocess_run(words_list(&command), &log) == 0;
    if (!check_not_stopped(error)) {
        return false;
    }
    show_log(build, &log);
    return linked ? program_add_built_kernel(program, scratch_file(build, &path, risc, "elf"), source, risc, error)
                  : refuse_source(build, program, source, risc, "link", error);
}

static void build_free(struct build *build) {
    scratch_remove(&build->scratch);
    resources_free(&build->resources);
    bytes_free(&build->compiler);
    bytes_free(&build->shown_log);
}

bool build_sources(const struct placement *placement, const struct live_options *live,
                   const struct run_options *options, struct program *program, uint32_t shown,
                   struct dprint_error *error) {
    uint32_t riscs = placement->source_riscs[program->core_type];
    SCOPED(build) build = {.live = live, .options = options};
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
              compiler_find(own_environment(), &build.compiler, error) &&
              compile_all(&build, placement, program, layout, error);
    FOR_EACH_RISC(risc, riscs) {
        ok = ok && link_kernel(&build, placement->sources[program->core_type][risc], program, risc,
                               program_align(layout.address + layout.bytes), error);
    }
    return ok;
}
