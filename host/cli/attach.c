/* The two commands for kernels that something else started: one serves them, and one only looks. */
#include <dprint/elf_search.h>
#include <signal.h>

#include "host/cli/commands.h"
#include "host/device/l1_image.h"
#include "host/exec/build/cache.h"
#include "host/live/hang_watch.h"
#include "host/live/service.h"
#include "host/server/server.h"
#include "host/tool/say.h"
#include "host/tool/stop.h"

struct named_kernels {
    struct dprint_elf_search *search;
    struct cache cache;
    struct dprint_server *server;
    uint32_t arch, core_type; /* of the first */
};

static bool find_kernels(struct named_kernels *kernels, const struct options *options, struct dprint_error *error) {
    SCOPED(words) paths = {0};
    for (char *const *operand = options->operands; *operand != NULL; operand++) {
        /* The cache of `exec` holds thousands of kernels. Its firmware tells where the print blocks are. */
        if (kernels->cache.folder.size == 0 && cache_find(&kernels->cache, *operand)) {
            words_add(&paths, "%s/firmware", bytes_string(&kernels->cache.folder));
        } else {
            words_add(&paths, "%s", *operand);
        }
    }
    const char *const *list = (const char *const *)words_list(&paths);
    if (list == NULL) {
        return fail_memory(error);
    }
    kernels->search = dprint_elf_search_create(list, options->operand_count, error);
    if (kernels->search == NULL) {
        return false;
    }
    dprint_elf_search_target(kernels->search, &kernels->arch, &kernels->core_type);
    return true;
}

/* A folder may gain kernels while we serve. */
static void search_again(void *context) {
    struct dprint_error ignored;
    const struct named_kernels *kernels = context;
    dprint_elf_search_run(kernels->search, kernels->server, &ignored);
}

static void find_in_cache(void *context, uint32_t id) {
    const struct named_kernels *kernels = context;
    SCOPED(bytes) path = {0};
    struct dprint_error ignored; /* its prints will be reported as of unknown sites */
    if (kernels->cache.folder.size != 0) {
        dprint_server_add_elf(kernels->server, cache_kernel_path(&kernels->cache, id, &path), &ignored);
    }
}

static bool learn_kernels(struct service *service, struct named_kernels *kernels, struct dprint_error *error) {
    kernels->server = service->server;
    server_set_hooks(service->server, &(struct server_hooks){.on_unknown_site = search_again,
                                                             .on_unknown_kernel = find_in_cache,
                                                             .context = kernels});
    return dprint_elf_search_run(kernels->search, kernels->server, error) &&
           (server_block_count(service->server) != 0 ||
            dprint_fail(
                error, DPRINT_ERROR_USAGE,
                "none of these ELF files has a print block on this device. Were they built with <dprint/kernel.h>?"));
}

int command_attach(const struct options *options) {
    struct service service = {0};
    struct named_kernels kernels = {0};
    struct dprint_error error;
    int status = STATUS_DONE;
    if (service_open(&service, &options->live, SERVICE_OBSERVES, &error) && find_kernels(&kernels, options, &error) &&
        service_open_device(&service, "pcie", &error) && service_start(&service, &error) &&
        learn_kernels(&service, &kernels, &error)) {
        while (stop_signal() == 0 && service_step(&service)) {
        }
        status = service_finish(&service);
        if (status == STATUS_DONE && stop_signal() == SIGALRM && server_unfinished_count(service.server) != 0) {
            status = STATUS_FAILED;
        }
    } else {
        status = say_failure(&error);
    }
    dprint_elf_search_destroy(kernels.search);
    cache_close(&kernels.cache);
    service_close(&service);
    return status;
}

/* An image does not say which core it is of. It is shown as the first that the variables name. */
static bool open_image(struct service *service, const char *path, const struct named_kernels *kernels,
                       struct dprint_error *error) {
    const struct dprint_selection *selection = service->selection;
    const struct rectangle *named = selection->cores[kernels->core_type].rectangles.items;
    const struct number_range *chips = selection->chips.items;
    struct dprint_core core = {chips != NULL ? chips->first : 0, kernels->core_type, named != NULL ? named->x0 : 0,
                               named != NULL ? named->y0 : 0};
    if (service->options->device != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "--image takes the place of --device. Give one of them");
    }
    service->device = l1_image_open(path, kernels->arch, core, error);
    return service->device != NULL;
}

static bool save_image(struct service *service, uint32_t core_type, struct dprint_error *error) {
    const char *path = service->options->saved_l1;
    SCOPED_MEMORY core_vector cores = {0};
    struct dprint_core core;
    device_list_cores(service->device, core_type, &cores);
    return path == NULL || (service_choose_core(service, &cores, "--save-l1", &core, error) &&
                            l1_image_save(service->device, core, path, error));
}

int command_dump(const struct options *options) {
    struct service service = {0};
    struct named_kernels kernels = {0};
    struct dprint_error error;
    int status = STATUS_DONE;
    if (service_open(&service, &options->live, SERVICE_READS, &error) && find_kernels(&kernels, options, &error) &&
        (options->image != NULL ? open_image(&service, options->image, &kernels, &error)
                                : service_open_device(&service, "pcie", &error)) &&
        save_image(&service, kernels.core_type, &error) && service_start(&service, &error) &&
        learn_kernels(&service, &kernels, &error)) {
        hang_report_dump(&service);
        status = service_finish(&service);
        if (status == STATUS_DONE && server_ring_count(service.server) == 0) {
            say(DPRINT_WARNING,
                "no selected core has a ring of these kernels. Have they run there, and are these the same builds?");
        }
    } else {
        status = say_failure(&error);
    }
    dprint_elf_search_destroy(kernels.search);
    cache_close(&kernels.cache);
    service_close(&service);
    return status;
}
