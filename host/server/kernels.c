#include "host/server/kernels.h"

#define MAX_ASKED_SITES 4096u

void kernels_free(struct kernels *kernels) {
    MAP_FOR(char *, path, &kernels->paths) {
        free(*path);
    }
    map_free(&kernels->paths);
    map_free(&kernels->asked_sites);
}

struct lesson {
    struct sink *sink;
    const struct kernel_file *file;
};

static bool file_has_site(const struct kernel_file *file, const struct site *site) {
    return memmem(file->section.sites.data, file->section.sites.size, site->entry.data, site->entry.size) != NULL;
}

static bool learn_event(void *context, const struct event *event, struct dprint_error *error) {
    const struct lesson *lesson = context;
    const struct dictionary *dictionary = decoder_dictionary(lesson->sink->decoder);
    (void)error;
    if (dictionary_has(dictionary, event)) {
        return true;
    }
    struct event news = *event;
    if (event->type == EVENT_SITE) {
        /* A kernel cannot tell two sites with one id apart if it has both. */
        const struct site *namesake = dictionary_find(dictionary, site_entry_id(event->data, event->size));
        if (namesake == NULL || file_has_site(lesson->file, namesake)) {
            news.in_kernel = 0;
        }
    }
    sink_put(lesson->sink, news);
    return true;
}

bool kernels_learn(struct kernels *kernels, const struct kernel_file *file, struct dprint_error *error) {
    if (file->id != 0) {
        char **path = MAP_SLOT(&kernels->paths, &file->id, char *);
        if (path == NULL || (*path == NULL && (*path = strdup(file->path)) == NULL)) {
            return fail_memory(error);
        }
        sink_name_kernel(kernels->sink, file->id, file->section.name);
    }
    return kernel_file_events(file, learn_event, &(struct lesson){kernels->sink, file}, error);
}

void kernels_prepare_launch(struct kernels *kernels, uint32_t chip, uint32_t op, uint32_t kernel) {
    const struct server_hooks *hooks = kernels->hooks;
    if (kernel != 0 && hooks->on_unknown_kernel != NULL && MAP_FIND(&kernels->paths, &kernel) == NULL) {
        map_slot(&kernels->paths, &kernel, sizeof kernel, sizeof(char *));
        hooks->on_unknown_kernel(hooks->context, kernel);
    }
    if (op != 0 && hooks->name_op != NULL) {
        hooks->name_op(hooks->context, decoder_process(kernels->sink->decoder, chip), op);
    }
}

static bool knows_site(const struct kernels *kernels, uint32_t id) {
    return dictionary_find(decoder_dictionary(kernels->sink->decoder), id) != NULL;
}

static void ask_for_site(struct kernels *kernels, uint32_t id) {
    if (MAP_FIND(&kernels->asked_sites, &id) != NULL || map_count(&kernels->asked_sites) == MAX_ASKED_SITES) {
        return;
    }
    kernels->hooks->on_unknown_site(kernels->hooks->context);
    if (!knows_site(kernels, id)) {
        map_slot(&kernels->asked_sites, &id, sizeof id, 0);
    }
}

void kernels_prepare_batch(struct kernels *kernels, uint32_t chip, uint32_t wire_version, struct batch batch) {
    const struct server_hooks *hooks = kernels->hooks;
    if (hooks->on_unknown_kernel != NULL || hooks->name_op != NULL) {
        struct batch rest = batch;
        for (struct mark mark; batch_take_op_mark(&rest, &mark);) {
            kernels_prepare_launch(kernels, chip, mark.op, mark.kernel);
        }
    }
    if (hooks->on_unknown_site != NULL) {
        for (const uint32_t *record = NULL; (record = batch_take_record(&batch, wire_version)) != NULL;) {
            if (!dprint_is_control(*record) && !knows_site(kernels, *record)) {
                ask_for_site(kernels, *record);
            }
        }
    }
}

const char *kernels_path(const struct kernels *kernels, uint32_t id) {
    char *const *path = MAP_FIND(&kernels->paths, &id);
    return path == NULL ? NULL : *path;
}
