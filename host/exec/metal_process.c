#include "host/exec/metal_process.h"

#include "decoder/output/filter.h"
#include "util/file.h"
#include "util/processes.h"

static void warn(struct service *service, const struct metal_process *process, const char *ignored,
                 struct dprint_error *error) {
    fail_within(error, "the variables by which process %d chooses %s are ignored", process->pid, ignored);
    server_notice(service->server, DPRINT_WARNING, error->message);
}

static void forget_selection(struct metal_process *process) {
    dprint_selection_destroy(process->selection);
    process->selection = NULL;
}

static bool has_environment(const struct metal_process *process, const struct words *environment) {
    const struct bytes *known = &process->environment.text;
    return known->size != 0 && known->size == environment->text.size &&
           memcmp(known->data, environment->text.data, known->size) == 0;
}

void metal_process_take_variables(struct metal_process *process, const char *const *environment, struct builds *builds,
                                  struct service *service) {
    SCOPED(words) earlier = process->environment;
    process->environment = (struct words){0};
    for (const char *const *entry = environment; *entry != NULL; entry++) {
        words_add(&process->environment, "%s", *entry);
    }
    if (has_environment(process, &earlier)) {
        return;
    }
    struct dprint_error error;
    struct rank rank;
    process->has_other_ranks = rank_find(&rank, environment, &error) && rank.count > 1;
    forget_selection(process);
    process->cache = NULL;
    if (environment_selects_as_ours(environment)) {
        return;
    }
    process->selection = dprint_selection_create(environment, &error);
    if (process->selection == NULL || (process->cache = builds_choose(builds, process->selection, &error)) == NULL) {
        warn(service, process, "cores", &error);
        forget_selection(process);
    }
}

static void check_selection(struct metal_process *process, uint64_t chips, struct service *service) {
    SCOPED(bytes) warnings = {0};
    struct dprint_error error;
    process->selection->hidden_chips = ~chips;
    if (!selection_check(process->selection, service->device, &warnings, &error)) {
        warn(service, process, "cores", &error);
        forget_selection(process);
    }
    for (struct cursor left = cursor_over(warnings.data, warnings.size); cursor_left(&left) != 0;) {
        server_notice(service->server, DPRINT_WARNING, cursor_take_field(&left));
    }
}

static void open_output(struct metal_process *process, struct service *service) {
    SCOPED(bytes) link = {0};
    SCOPED_MEMORY char *folder = realpath(path_of(&link, "/proc/%d/cwd", process->pid), NULL);
    const char *const *environment = (const char *const *)words_list(&process->environment);
    struct dprint_error error;
    if (environment != NULL && !show_add_output(&service->show, environment, folder, &process->output, &error)) {
        warn(service, process, "files", &error);
        show_drop_output(process->output, &error);
        process->output = NULL;
    }
}

void metal_process_begin(struct metal_process *process, uint64_t chips, const char *control_folder,
                         struct service *service) {
    if (process->selection != NULL) {
        check_selection(process, chips, service);
    }
    open_output(process, service);
    op_labels_open(&process->labels, control_folder, process->pid);
}

void metal_process_name_op(struct metal_process *process, uint32_t op, struct dprint_server *server) {
    const char *name = op_names_find(&process->names, op);
    const uint32_t id = op_names_plain_id(&process->names, op);
    struct op_texts texts = op_labels_find(&process->labels, id);
    bool *is_named = name != NULL ? VECTOR_SLOT(&process->named_ops, id) : NULL;
    if (is_named != NULL) {
        *is_named = true;
    }
    texts.name = name;
    for (enum op_part part = OP_NAME; part < OP_PART_COUNT; part++) {
        server_set_op_text(server, process->number, op, part, texts.parts[part]);
    }
    if (name == NULL && !process->has_warned_of_log && op_names_are_unreadable(&process->names)) {
        process->has_warned_of_log = true;
        server_notice(server, DPRINT_WARNING,
                      "ops have no names: this tt-metal writes generated/inspector/mesh_workloads_log.yaml in a form "
                      "that tt-dprint does not know");
    }
}

void metal_process_name_unseen_ops(struct metal_process *process, struct service *service) {
    /* A name in --op has not been mistyped if its op has only printed nothing. */
    const bool are_wanted =
        service->options->capture != NULL || service->show.wants_launches || filter_names_ops(service->show.filter);
    const uint32_t end = are_wanted && !service->server_has_finished ? op_names_end(&process->names) : 0;
    for (uint32_t id = 1; id < end; id++) {
        if ((id >= process->named_ops.count || !process->named_ops.items[id]) &&
            op_names_find_plain(&process->names, id) != NULL) {
            const uint32_t op = op_names_marks(&process->names, id, id).first;
            metal_process_name_op(process, op, service->server);
            server_put_event(service->server,
                             (struct event){.type = EVENT_OP_UNSEEN, .op = op, .process = process->number});
        }
    }
}

void metal_process_pass_over_ops(struct metal_process *process, uint32_t end_op) {
    for (uint32_t op = (uint32_t)max_u64(process->tensors.end_op, 1); op < end_op; op++) {
        const bool has_call = op_labels_find(&process->labels, op).call != NULL;
        tensor_log_add_unread(&process->tensors, op + 1, has_call ? DPRINT_UNREAD_FAILED : DPRINT_UNREAD_NO_CALL);
    }
}

void metal_process_end_tensors(struct metal_process *process, struct dprint_server *server) {
    if (process->tensors.is_on) {
        metal_process_pass_over_ops(process, op_names_end(&process->names));
        tensor_log_end(&process->tensors, process->number, server);
    }
}

bool metal_process_lives(const struct metal_process *process) {
    return !process->was_replaced && processes_parent(process->pid) != 0;
}

void metal_process_destroy(struct metal_process *process, struct service *service) {
    struct dprint_error error;
    if (process == NULL) {
        return;
    }
    if (!show_drop_output(process->output, &error)) {
        service_fail(service, &error);
    }
    metal_process_end_tensors(process, service->server);
    metal_process_name_unseen_ops(process, service);
    VECTOR_FREE(&process->named_ops);
    forget_selection(process);
    op_names_free(&process->names);
    op_labels_close(&process->labels);
    words_free(&process->environment);
    free(process);
}
