#include "host/exec/op_window.h"

#include "decoder/output/filter.h"

static bool is_chosen(struct dprint_filter *filter, struct metal_process *process, uint32_t id) {
    struct op_texts texts = op_labels_find(&process->labels, id);
    texts.name = op_names_find_plain(&process->names, id);
    const struct number_range marks = op_names_marks(&process->names, id, id);
    return filter_keeps_ops(filter, marks.first, marks.last, texts);
}

/* An op without a name may be one that another thread is about to queue. */
static bool may_skip(struct dprint_filter *filter, struct metal_process *process, uint32_t id) {
    return op_names_find_plain(&process->names, id) != NULL && !is_chosen(filter, process, id);
}

void op_window_meet(struct process_table *table, uint32_t process_number, uint32_t op) {
    struct dprint_filter *filter = table->service->show.filter;
    VECTOR_FOR(each, &table->processes) {
        struct metal_process *process = *each;
        if (process_number == 0 || process->number != process_number || !filter_names_ops(filter)) {
            continue;
        }
        const uint32_t id = op_names_plain_id(&process->names, op);
        process->window.latest = (uint32_t)max_u64(process->window.latest, id);
        if (!is_chosen(filter, process, id)) {
            server_leave_op_out(table->service->server, process_number, op);
        }
    }
}

/* It stays until the chip has passed it, and then goes to the next ops that are not chosen. */
static void move_window(struct dprint_filter *filter, struct metal_process *process) {
    struct op_window *window = &process->window;
    const uint32_t known_end = op_names_end(&process->names);
    uint32_t end = window->end;
    if (window->latest >= window->end || window->first == window->end) {
        end = (uint32_t)max_u64(max_u64(window->latest, window->end), 1);
        while (end < known_end && !may_skip(filter, process, end)) {
            end++;
        }
        window->first = end;
    }
    while (end < known_end && may_skip(filter, process, end)) {
        end++;
    }
    window->end = end;
}

void op_window_step(struct process_table *table) {
    struct dprint_filter *filter = table->service->show.filter;
    for (uint32_t chip = 0; filter_names_ops(filter) && chip < table->owners.count; chip++) {
        struct metal_process *process = table->owners.items[chip].process;
        if (process == NULL) {
            continue;
        }
        move_window(filter, process);
        const struct op_window *window = &process->window;
        if (op_names_knows_marks(&process->names, window->end - 1)) {
            const struct number_range marks = op_names_marks(&process->names, window->first, window->end - 1);
            server_skip_ops(table->service->server, chip, (struct skipped_ops){marks.first - 1, marks.last + 1});
        }
    }
}
