#include "host/exec/tensor_record.h"

#include <inttypes.h>

#include "decoder/tensor/facts.h"
#include "decoder/tensor/measure.h"
#include "util/clock.h"
#include "util/hash.h"

#define POLL_PERIOD_NS (50 * NS_PER_MS)
#define MAX_REPLIED_FIND_BYTES 8192u

struct recording {
    struct tensor_request *request;
    struct metal_process *process;
    const struct exec_options *options;
    struct service *service;
    uint64_t polled_ns;
    struct bytes op_names;
    VECTOR(struct measures) measures; /* by shard */

    /* Of all shards together. The process only hands them back. */
    char checksum[17], pattern[17];
    json_int_t kinds;
};

static void recording_free(struct recording *recording) {
    bytes_free(&recording->op_names);
    VECTOR_FREE(&recording->measures);
}

/* Kernels of other processes may be printing meanwhile. */
static void poll_if_due(void *context) {
    struct recording *recording = context;
    if (monotonic_ns() - recording->polled_ns >= POLL_PERIOD_NS) {
        service_poll(recording->service);
        recording->polled_ns = monotonic_ns();
    }
}

static bool is_element_wise(const char *op_name) {
    static const char *const starts[] = {"Unary", "Binary", "Ternary", "Where", "Typecast"};
    for (size_t i = 0; op_name != NULL && i < COUNT_OF(starts); i++) {
        if (strncmp(op_name, starts[i], strlen(starts[i])) == 0) {
            return true;
        }
    }
    return false;
}

static void name_ops(struct recording *recording) {
    struct dprint_recorded_tensor *tensor = &recording->request->tensor;
    const uint32_t named = min_u32(tensor->op_count, MAX_NAMED_OPS);
    tensor->is_element_wise = named != 0 && named == tensor->op_count;
    for (uint32_t i = 0; i < named; i++) {
        const char *name =
            op_names_find_plain(&recording->process->names, tensor->first_op + tensor->op_count - named + i);
        bytes_printf(&recording->op_names, "%s%s", i == 0 ? "" : ",", name != NULL ? name : "");
        tensor->is_element_wise &= is_element_wise(name);
    }
    tensor->op_names = bytes_string(&recording->op_names);
}

static bool measure(struct recording *recording) {
    uint64_t checksum = HASH_START;
    uint64_t pattern = HASH_START;
    VECTOR_FOR(shard, &recording->request->contents[0].shards) {
        const struct measures measures = tensor_measure(&shard->tensor, (struct interlude){poll_if_due, recording});
        const struct dprint_tensor_figures *figures = &measures.figures;
        VECTOR_PUSH(&recording->measures, measures);
        checksum = hash_bytes(checksum, &figures->checksum, sizeof figures->checksum);
        pattern = hash_bytes(pattern, &measures.pattern, sizeof measures.pattern);
        recording->kinds |= (figures->nan.count != 0 ? 1 : 0) | (figures->negative_infinities != 0 ? 2 : 0) |
                            (figures->infinity.count > figures->negative_infinities ? 4 : 0);
    }
    snprintf(recording->checksum, sizeof recording->checksum, "%016" PRIx64, checksum);
    if (recording->kinds != 0) {
        snprintf(recording->pattern, sizeof recording->pattern, "%016" PRIx64, pattern);
    }
    return !recording->measures.failed;
}

/* Most results have no such values, or just those of an input. Then reading the inputs again would tell nothing. */
static bool wants_second_look(const struct recording *recording) {
    json_t *given = recording->request->given;
    json_int_t given_kinds = 0;
    if (recording->options->finds == 0 || recording->kinds == 0 || json_array_size(given) == 0) {
        return false;
    }
    bool has_same_pattern = false;
    size_t holders = 0;
    for (size_t i = 0; i < json_array_size(given); i++) {
        json_int_t kinds = 0;
        const char *pattern = "";
        json_unpack(json_array_get(given, i), "[Is]", &kinds, &pattern);
        has_same_pattern |= strcmp(pattern, recording->pattern) == 0;
        holders += kinds != 0 ? 1 : 0;
        given_kinds |= kinds;
    }
    const struct dprint_recorded_tensor *tensor = &recording->request->tensor;
    if (has_same_pattern) {
        return holders == 2 &&
               (call_makes_nan_of_infinities(tensor->call, true) || call_makes_nan_of_infinities(tensor->call, false));
    }
    return tensor->is_element_wise || (recording->kinds & ~given_kinds) != 0;
}

static void compare_with_operands(struct recording *recording, size_t shard_index,
                                  struct dprint_recorded_tensor *tensor) {
    const struct tensor_request *request = recording->request;
    const struct shard *result = &request->contents[0].shards.items[shard_index];
    struct stored_tensor operands[DPRINT_MAX_OPERANDS];
    for (uint32_t i = 1; i < request->contents_count; i++) {
        const struct contents *operand = &request->contents[i];
        if (shard_index >= operand->shards.count || operand->shards.items[shard_index].chip != result->chip) {
            return;
        }
        operands[i - 1] = operand->shards.items[shard_index].tensor;
        if (!shape_broadcasts_to(&operands[i - 1].storage.shape, &result->tensor.storage.shape)) {
            return;
        }
    }
    if (request->contents_count > 1) {
        tensor_find_new_elements(tensor, &result->tensor, operands, request->contents_count - 1,
                                 (struct interlude){poll_if_due, recording});
    }
}

/* The filters decide by the record that the event would give. */
static bool keeps_elements(const struct recording *recording, struct dprint_recorded_tensor *tensor,
                           const struct storage *storage) {
    if (!recording->options->tensors.given || recording->options->tensors.index != TENSORS_VALUES) {
        return false;
    }
    SCOPED(bytes) facts = {0};
    SCOPED(bytes) call = {0};
    tensor_encode(&facts, tensor, storage);
    const struct op_texts texts = tensor_op_texts(tensor, &call);
    const struct record record = {
        .view = {.type = DPRINT_RECORD_TENSOR,
                 .process = recording->process->number,
                 .op = tensor_last_op(tensor),
                 .op_name = texts.name,
                 .op_call = texts.call,
                 .op_label = texts.label},
        .facts = facts.data,
        .facts_size = facts.size,
        .rank = recording->service->show.rank.index,
        .chip = tensor->chip,
    };
    return dprint_filter_keeps(recording->service->show.filter, &record.view);
}

static void put_bytes(struct recording *recording, const struct stored_tensor *tensor) {
    const uint64_t size = tensor->storage.byte_count;
    uint64_t offset = 0;
    do {
        const struct event piece = {.type = EVENT_TENSOR_BYTES,
                                    .offset = offset,
                                    .data = size == 0 ? NULL : tensor->bytes + offset,
                                    .size = min_u64(size - offset, TENSOR_PIECE_BYTES)};
        server_put_event(recording->service->server, piece);
        poll_if_due(recording);
        offset += piece.size;
    } while (offset < size);
}

static void put_shard(struct recording *recording, uint32_t index) {
    const struct contents *contents = &recording->request->contents[0];
    const struct shard *shard = &contents->shards.items[index];
    SCOPED(bytes) data = {0};
    struct dprint_recorded_tensor tensor = recording->request->tensor;
    tensor.number = recording->process->tensors.tensor_count;
    tensor.chip = shard->chip;
    tensor.shard = index;
    tensor.shard_count = (uint32_t)contents->shards.count;
    tensor.memory = contents->memory;
    tensor.figures = recording->measures.items[index].figures;
    tensor.wanted = recording->options->finds;
    tensor.is_listed = recording->options->tensors.given;
    compare_with_operands(recording, index, &tensor);
    tensor.has_elements = keeps_elements(recording, &tensor, &shard->tensor.storage);
    if (tensor.has_elements) {
        put_bytes(recording, &shard->tensor);
    }
    tensor_encode(&data, &tensor, &shard->tensor.storage);
    server_put_event(recording->service->server, (struct event){.type = EVENT_TENSOR,
                                                                .process = recording->process->number,
                                                                .data = data.data,
                                                                .size = data.size});
}

static json_t *put_tensor(struct recording *recording) {
    struct show *show = &recording->service->show;
    SCOPED(bytes) finds = {0};
    struct dprint_error error;
    struct dprint_find find;
    /* An op's prints go before its result, and that before what the script writes next. */
    if (recording->options->tensors.given) {
        service_poll(recording->service);
    }
    const size_t known_finds = show->find_count;
    recording->process->tensors.tensor_count++;
    for (uint32_t i = 0; i < recording->measures.count; i++) {
        put_shard(recording, i);
    }
    if (!show_flush(show, &error)) {
        service_fail(recording->service, &error);
    }
    for (size_t i = known_finds; dprint_finder_get(show->finder, i, &find); i++) {
        bytes_printf(&finds, "%s\n", find.text);
    }
    return json_pack("{s:I, s:s, s:I, s:s, s:o}", "number", (json_int_t)recording->process->tensors.tensor_count,
                     "checksum", recording->checksum, "kinds", recording->kinds, "pattern", recording->pattern, "finds",
                     json_of_text(bytes_string(&finds), min_u64(finds.size, MAX_REPLIED_FIND_BYTES)));
}

static void account_for_ops(const struct tensor_request *request, struct metal_process *process,
                            struct dprint_server *server) {
    struct tensor_log *log = &process->tensors;
    if (request->end_op != request->first_op) {
        metal_process_pass_over_ops(process, request->first_op);
    }
    if (request->unread >= 0) {
        tensor_log_add_unread(log, request->end_op, (enum dprint_unread_reason)request->unread);
    } else if (request->end_op != request->first_op && request->contents_count == 0) {
        tensor_log_add_read(log, request->end_op);
    }
    if (request->failure != NULL && !log->has_warned_of_failure) {
        SCOPED(bytes) text = {0};
        log->has_warned_of_failure = true;
        bytes_printf(&text, "cannot read a tensor of %s", request->failure);
        server_notice(server, DPRINT_WARNING, bytes_string(&text));
    }
}

json_t *tensor_record(struct tensor_request *request, struct metal_process *process, const struct exec_options *options,
                      struct service *service) {
    SCOPED(recording) recording = {
        .request = request, .process = process, .options = options, .service = service, .polled_ns = monotonic_ns()};
    account_for_ops(request, process, service->server);
    if (request->contents_count == 0) {
        return json_object();
    }
    name_ops(&recording);
    if (!measure(&recording)) {
        return NULL;
    }
    if (request->unless != NULL && strcmp(request->unless, recording.checksum) == 0) {
        return json_object();
    }
    if (wants_second_look(&recording)) {
        return json_pack("{s:b}", "wants_operands", request->tensor.is_element_wise);
    }
    if (request->end_op != request->first_op) {
        tensor_log_add_read(&process->tensors, request->end_op);
    }
    return put_tensor(&recording);
}
