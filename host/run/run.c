#include "host/run/run.h"

#include <stdlib.h>
#include <unistd.h>

#include "host/device/l1_image.h"
#include "host/launch/launch.h"
#include "host/live/hang_watch.h"
#include "host/live/service.h"
#include "host/run/build.h"
#include "host/run/device_lock.h"
#include "host/tool/say.h"
#include "host/tool/stop.h"

struct run {
    const struct run_options *options;
    struct service service;
    struct launch launch;
    struct placement placement;
    struct hang_watch hangs;
    core_vector cores;
    struct dprint_core saved_core;
    int lock;
};

static bool check_cores_exist(const struct dprint_device *device, const struct core_list *list, uint32_t type,
                              const char *flag, struct dprint_error *error) {
    for (uint32_t chip = 0; chip < dprint_device_chip_count(device); chip++) {
        VECTOR_FOR(named, &list->rectangles) {
            if (chip_is_usable(dprint_device_chip(device, chip)) &&
                !device_has_core(device, (struct dprint_core){chip, type, named->x1, named->y1})) {
                return dprint_fail(error, DPRINT_ERROR_USAGE,
                                   "%s names (%u,%u), but chip %u has %s, counted from (0,0)", flag, named->x1,
                                   named->y1, chip, chip_grid_name(dprint_device_chip(device, chip), type).text);
            }
        }
    }
    return true;
}

/* Gives the RISCs that are shown on any of the chosen cores. */
static bool choose_cores(struct run *run, uint32_t type, uint32_t *shown, struct dprint_error *error) {
    const struct service *service = &run->service;
    const struct given_cores *on = &run->options->on[type];
    const char *option = core_type_get(type)->run_option;
    if ((run->placement.source_riscs[type] | run->launch.programs[type].riscs) == 0) {
        return !on->given ||
               dprint_fail(error, DPRINT_ERROR_USAGE,
                           "%s names cores for which there is no kernel. Place one with --riscs, or as in %s=KERNEL",
                           option, core_type_get(type)->first_risc);
    }
    const struct core_list first_core = {.rectangles = {.items = &(struct rectangle){0}, .count = 1}};
    const struct core_list *list = on->given ? &on->list : &first_core;
    if (!check_cores_exist(service->device, list, type, option, error)) {
        return false;
    }
    SCOPED_MEMORY core_vector all = {0};
    size_t earlier = run->cores.count;
    device_list_cores(service->device, type, &all);
    VECTOR_FOR(core, &all) {
        if (!core_list_has(list, core->x, core->y,
                           selection_core_dispatches(service->selection, service->device, *core))) {
            continue;
        }
        *shown |= selection_riscs(service->selection, service->device, *core);
        VECTOR_PUSH(&run->cores, *core);
        if (!launch_add_core(&run->launch, *core, error)) {
            return false;
        }
    }
    return run->cores.count != earlier || dprint_fail(error, DPRINT_ERROR_USAGE, "%s names no core", option);
}

static bool add_data(struct program *program, const struct run_options *options, struct dprint_error *error) {
    VECTOR_FOR(arguments, &options->arguments) {
        uint32_t mask = arguments->riscs.masks[program->core_type] & program->riscs;
        FOR_EACH_RISC(risc, mask) {
            program->kernels[risc].arguments.size = 0;
            bytes_append(&program->kernels[risc].arguments, arguments->words.data, arguments->words.size);
        }
    }
    VECTOR_FOR(spec, &options->buffers) {
        if (core_type_get(program->core_type)->has_circular_buffers &&
            !buffers_add(&program->buffers, *spec, arch_get(program->arch), error)) {
            return false;
        }
    }
    say_warnings(&program->buffers.warnings);
    return true;
}

/* The first option that is given, among those that shape a print block; or null. */
static const char *find_block_option(const struct live_options *options) {
    if (options->buffer_size.given) {
        return "--buffer-size";
    }
    if (options->when_full.given) {
        return "--when-full";
    }
    return options->wait_limit_ms != 0 ? "--wait-limit" : NULL;
}

static bool check_block_options(const struct program *program, const struct live_options *options,
                                struct dprint_error *error) {
    const char *option = find_block_option(options);
    return program->layout.bytes == 0 || option == NULL ||
           dprint_fail(error, DPRINT_ERROR_USAGE,
                       "%s is compiled into a kernel, so it cannot change an ELF file. Give it to `tt-dprint cflags`",
                       option);
}

static bool make_programs(struct run *run, struct dprint_error *error) {
    const struct live_options *live = run->service.options;
    struct program *programs = run->launch.programs;
    bool any_shown = false;
    run->launch.device = run->service.device;
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        programs[type].arch = dprint_device_chip(run->service.device, 0)->arch;
        programs[type].core_type = type;
    }
    if (!build_place(&run->placement, live->operands, run->options, programs, error)) {
        return false;
    }
    if (live->checks.is_on && programs[DPRINT_TENSIX].riscs != 0) {
        say(DPRINT_WARNING, "--check is compiled into a kernel, so it does not see the buffers of an ELF file");
    }
    for (struct program *program = programs; program < programs + DPRINT_CORE_TYPE_COUNT; program++) {
        uint32_t shown = 0;
        if (!check_block_options(program, live, error) || !choose_cores(run, program->core_type, &shown, error) ||
            !build_sources(&run->placement, live, run->options, program, shown, error) ||
            (program->riscs != 0 && (!add_data(program, run->options, error) || !program_complete(program, error)))) {
            return false;
        }
        any_shown |= (shown & program->riscs) != 0;
    }
    if (!any_shown) {
        say(DPRINT_WARNING, "the " VARIABLE_PREFIX "* variables select none of the RISCs that run, so nothing will be "
                            "shown. --on and --riscs choose where kernels run");
    }
    return live->saved_l1 == NULL ||
           service_choose_core(&run->service, &run->cores, "--save-l1", &run->saved_core, error);
}

static bool find_launched_core(void *context, struct dprint_core core, uint32_t *faulted) {
    return launch_find_core(context, core, faulted);
}

static void watch_for_hangs(struct run *run) {
    struct own_launch *own = &run->hangs.watchdog.reader.own;
    hang_watch_start(&run->hangs, &run->service);
    own->find_core = find_launched_core;
    own->context = &run->launch;
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        const struct program *program = &run->launch.programs[type];
        FOR_EACH_RISC(risc, program->riscs) {
            own->files[type][risc] = &program->kernels[risc].file;
        }
    }
}

/* Returns whether a kernel has failed to finish. */
static bool report_unfinished(struct run *run) {
    if (run->service.failure.status != DPRINT_OK) {
        return false; /* the output has failed, and that is the news */
    }
    if (run->launch.has_failed_assertion || (run->launch.has_deadlock && run->launch.unsettled == 0)) {
        return watchdog_report(&run->hangs.watchdog, HANG_DEADLOCK);
    }
    return stop_signal() != 0 && hang_watch_report_signal(&run->hangs, stop_signal());
}

static bool open_checked_kernel(void *context, const struct check_origin *origin, struct kernel_file *file) {
    const struct launch *launch = context;
    const struct dprint_source *source = origin->launch.source;
    const struct bytes *contents = &launch->programs[source->core.type].kernels[source->risc].file.contents;
    struct dprint_error ignored; /* it has been read before */
    bytes_append(&file->contents, contents->data, contents->size);
    return kernel_file_parse(file, &ignored);
}

static int serve(struct run *run) {
    struct service *service = &run->service;
    bool has_hung = false;
    watch_for_hangs(run);
    service->checker.kernels = (struct checked_kernels){.open = open_checked_kernel, .context = &run->launch};
    while (!has_hung && stop_signal() == 0 && launch_is_running(&run->launch) && service_step(service)) {
        has_hung = hang_watch_step(&run->hangs);
    }
    launch_stop(&run->launch);
    service->has_stuck_kernel = report_unfinished(run) || has_hung;

    const char *image = service->options->saved_l1;
    struct dprint_error error;
    if (image != NULL && !l1_image_save(service->device, run->saved_core, image, &error)) {
        service_fail(service, &error);
    }
    return service_finish(service);
}

int run_kernels(const struct live_options *live, const struct run_options *options) {
    struct run *run = calloc(1, sizeof *run);
    struct dprint_error error;
    if (run == NULL) {
        fail_memory(&error);
        return say_failure(&error);
    }
    run->options = options;
    run->lock = -1;
    bool ok = service_open(&run->service, live, SERVICE_LAUNCHES, &error) &&
              hang_watch_open(&run->hangs, live, &error) && device_lock_take(live->device, &run->lock, &error) &&
              service_open_device(&run->service, DEFAULT_EMULATOR, &error) && make_programs(run, &error) &&
              service_start(&run->service, &error) && launch_start(&run->launch, run->service.server, &error);
    int status = ok ? serve(run) : say_failure(&error);
    hang_watch_close(&run->hangs);
    service_close(&run->service);
    device_lock_release(run->lock);
    launch_free(&run->launch);
    VECTOR_FREE(&run->cores);
    free(run);
    return status;
}
