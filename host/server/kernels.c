/* What the decoder needs before a print: its site, and the names of its kernel and its op. */
#include <search.h>
#include <stdlib.h>

#include "decoder/wire/framing.h"
#include "host/server/state.h"

#define MAX_ASKED_SITES 4096u

static int compare_kernels(const void *a, const void *b) {
    const struct known_kernel *left = a;
    const struct known_kernel *right = b;
    return (left->id > right->id) - (left->id < right->id);
}

static struct known_kernel *find_kernel(const struct dprint_server *server, uint32_t id) {
    struct known_kernel *const *node = tfind(&(struct known_kernel){.id = id}, &server->kernels, compare_kernels);
    return node == NULL ? NULL : *node;
}

/* Null if memory ran out. */
static struct known_kernel *remember_kernel(struct dprint_server *server, uint32_t id) {
    struct known_kernel *kernel = find_kernel(server, id);
    if (kernel != NULL || (kernel = calloc(1, sizeof *kernel)) == NULL) {
        return kernel;
    }
    kernel->id = id;
    if (tsearch(kernel, &server->kernels, compare_kernels) == NULL) {
        free(kernel);
        return NULL;
    }
    return kernel;
}

static void free_kernel(void *kernel) {
    free(((struct known_kernel *)kernel)->path);
    free(kernel);
}

void server_forget_kernels(struct dprint_server *server) {
    tdestroy(server->kernels, free_kernel);
    VECTOR_FREE(&server->asked_sites);
}

static bool text_differs(const char *known, const char *text) {
    return strncmp(known == NULL ? "" : known, text == NULL ? "" : text, MAX_NAME_BYTES) != 0;
}

static void name_kernel(struct dprint_server *server, uint64_t key, const char *name) {
    if (text_differs(names_kernel(decoder_names(server->sink.decoder), key), name)) {
        sink_put(&server->sink,
                 (struct event){.type = EVENT_KERNEL, .kernel = key, .data = name, .size = strlen(name)});
    }
}

void server_name_kernel(struct dprint_server *server, uint32_t core_type, uint32_t risc, const char *name) {
    name_kernel(server, kernel_key_of_risc(core_type, risc), name);
}

void server_set_process(struct dprint_server *server, uint32_t chip, uint32_t process, uint32_t pid) {
    sink_put(&server->sink, (struct event){.type = EVENT_PROCESS, .chip = chip, .pid = pid, .process = process});
}

uint32_t server_process(const struct dprint_server *server, uint32_t chip) {
    return decoder_process(server->sink.decoder, chip);
}

void server_set_op_text(struct dprint_server *server, uint32_t process, uint32_t op, enum op_part part,
                        const char *text) {
    if (text_differs(names_op(decoder_names(server->sink.decoder), process, op).parts[part], text)) {
        struct event event = {.type = EVENT_OP, .op = op, .part = part, .process = process, .data = text};
        event.size = text == NULL ? 0 : strnlen(text, MAX_NAME_BYTES);
        sink_put(&server->sink, event);
    }
}

void server_name_op(struct dprint_server *server, uint32_t op, const char *name) {
    server_set_op_text(server, 0, op, OP_NAME, name);
}

void server_label_op(struct dprint_server *server, uint32_t op, const char *call, const char *label) {
    server_set_op_text(server, 0, op, OP_CALL, call);
    server_set_op_text(server, 0, op, OP_LABEL, label);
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

bool server_learn_kernel(struct dprint_server *server, const struct kernel_file *file, struct dprint_error *error) {
    if (file->id != 0) {
        struct known_kernel *kernel = remember_kernel(server, file->id);
        if (kernel == NULL || (kernel->path == NULL && (kernel->path = strdup(file->path)) == NULL)) {
            return fail_memory(error);
        }
        name_kernel(server, file->id, file->section.name);
    }
    return kernel_file_events(file, learn_event, &(struct lesson){&server->sink, file}, error);
}

static void prepare_kernel(struct dprint_server *server, uint32_t id) {
    const struct server_hooks *hooks = &server->hooks;
    if (id != 0 && hooks->on_unknown_kernel != NULL && find_kernel(server, id) == NULL) {
        remember_kernel(server, id);
        hooks->on_unknown_kernel(hooks->context, id);
    }
}

void server_prepare_names(struct dprint_server *server, uint32_t chip, uint32_t op, uint32_t kernel) {
    const struct server_hooks *hooks = &server->hooks;
    prepare_kernel(server, kernel);
    if (op != 0 && hooks->name_op != NULL) {
        hooks->name_op(hooks->context, server_process(server, chip), op);
    }
    if (op != 0 && hooks->on_op != NULL) {
        hooks->on_op(hooks->context, op);
    }
}

void server_prepare_launch(struct dprint_server *server, uint32_t op, uint32_t kernel) {
    server_prepare_names(server, 0, op, kernel);
}

static void ask_for_site(struct dprint_server *server, uint32_t id) {
    VECTOR_FOR(asked, &server->asked_sites) {
        if (*asked == id) {
            return;
        }
    }
    if (server->asked_sites.count == MAX_ASKED_SITES) {
        return;
    }
    server->hooks.on_unknown_site(server->hooks.context);
    if (dictionary_find(decoder_dictionary(server->sink.decoder), id) == NULL) {
        VECTOR_PUSH(&server->asked_sites, id);
    }
}

void server_prepare_batch(struct dprint_server *server, const struct block *block, const struct ring_words *words) {
    const struct batch whole = {words->words, words->words + words->size / 4};
    if (server->hooks.on_unknown_kernel != NULL || server->hooks.name_op != NULL || server->hooks.on_op != NULL) {
        struct batch rest = whole;
        for (struct mark mark; batch_take_op_mark(&rest, &mark);) {
            server_prepare_names(server, block->core.chip, mark.op, mark.kernel);
        }
    }
    if (server->hooks.on_unknown_site != NULL) {
        struct batch rest = whole;
        for (const uint32_t *record = NULL; (record = batch_take_record(&rest, block->layout.version)) != NULL;) {
            if (!dprint_is_control(*record) &&
                dictionary_find(decoder_dictionary(server->sink.decoder), *record) == NULL) {
                ask_for_site(server, *record);
            }
        }
    }
}

const char *server_kernel_path(struct dprint_server *server, uint32_t id) {
    prepare_kernel(server, id);
    const struct known_kernel *kernel = find_kernel(server, id);
    return kernel == NULL ? NULL : kernel->path;
}

const char *server_kernel_name(struct dprint_server *server, uint32_t id) {
    prepare_kernel(server, id);
    return names_kernel(decoder_names(server->sink.decoder), id);
}

struct op_texts server_op_texts(struct dprint_server *server, uint32_t chip, uint32_t op) {
    server_prepare_names(server, chip, op, 0);
    return names_op(decoder_names(server->sink.decoder), server_process(server, chip), op);
}
