#include "host/check/tensor_map.h"

#include "util/error.h"
#include "util/json.h"

static void free_tensor(struct mapped_tensor *tensor) {
    free(tensor->text);
    free(tensor->call);
}

static void free_call(struct mapped_call *call) {
    VECTOR_FOR(tensor, &call->own) {
        free_tensor(tensor);
    }
    VECTOR_FREE(&call->own);
}

/* Gives a copy its own texts. It must be freed even if that fails. */
static bool copy_texts(struct mapped_tensor *tensor, const char *text, const char *call) {
    tensor->text = strdup(text);
    tensor->call = strdup(call);
    return tensor->text != NULL && tensor->call != NULL;
}

static void add_tensor(struct tensor_map *map, json_t *facts, uint32_t first_op) {
    int is_dram = 0;
    json_int_t address = 0, bytes = 0, chips = 0, maker = 0;
    const char *text = "", *call = "";
    /* A wrong one keeps its place, since tensors go by their index. */
    json_unpack(facts, "[bIIIIss]", &is_dram, &address, &bytes, &chips, &maker, &text, &call);
    struct mapped_tensor tensor = {map->tensors++,
                                   is_dram != 0,
                                   (uint32_t)address,
                                   (uint32_t)bytes,
                                   (uint64_t)chips,
                                   first_op,
                                   UINT32_MAX,
                                   (uint32_t)maker,
                                   NULL,
                                   NULL};
    if (!copy_texts(&tensor, text, call) || !VECTOR_PUSH(&map->live, tensor)) {
        free_tensor(&tensor);
    } else if (!tensor.is_dram && (map->lowest_in_l1 == 0 || tensor.address < map->lowest_in_l1)) {
        map->lowest_in_l1 = tensor.address;
    }
}

static size_t index_in(const json_t *list, size_t position) {
    return (size_t)json_integer_value(json_array_get(list, position));
}

static int compare_index_with_tensor(const void *index, const void *item) {
    const struct mapped_tensor *tensor = item;
    return (*(const size_t *)index > tensor->index) - (*(const size_t *)index < tensor->index);
}

static struct mapped_tensor *find_live(const struct tensor_map *map, size_t index) {
    return map->live.count == 0
               ? NULL
               : bsearch(&index, map->live.items, map->live.count, sizeof *map->live.items, compare_index_with_tensor);
}

/* The copy must be freed even if this fails. */
static bool copy_live(const struct tensor_map *map, size_t index, struct mapped_tensor *copy) {
    const struct mapped_tensor *tensor = find_live(map, index);
    *copy = tensor != NULL ? *tensor : (struct mapped_tensor){0};
    return tensor != NULL && copy_texts(copy, tensor->text, tensor->call);
}

/* A call is judged only if all of its tensors are known. */
static void add_call(struct tensor_map *map, struct mapped_call call, const json_t *own) {
    bool is_known = true;
    for (size_t i = 0; is_known && i < json_array_size(own); i++) {
        struct mapped_tensor *copy = VECTOR_SLOT(&call.own, i);
        is_known = copy != NULL && copy_live(map, index_in(own, i), copy);
    }
    if (!is_known || !VECTOR_PUSH(&map->calls, call)) {
        free_call(&call);
    }
}

static void add_late_read(struct tensor_map *map, const json_t *facts, uint32_t reader) {
    struct late_read read = {
        .first_op = (uint32_t)index_in(facts, 1), .end_op = (uint32_t)index_in(facts, 2), .reader = reader};
    if (!copy_live(map, index_in(facts, 0), &read.tensor) || !VECTOR_PUSH(&map->late_reads, read)) {
        free_tensor(&read.tensor);
    }
}

static void retire_tensor(struct tensor_map *map, size_t index, uint32_t end_op) {
    struct mapped_tensor *tensor = find_live(map, index);
    if (tensor == NULL) {
        return;
    }
    tensor->end_op = end_op;
    if (!VECTOR_PUSH(&map->gone, *tensor)) {
        free_tensor(tensor);
    }
    memmove(tensor, tensor + 1, (size_t)(map->live.items + --map->live.count - tensor) * sizeof *tensor);
}

static void forget_old(struct tensor_map *map) {
    size_t kept = 0;
    for (size_t i = 0; i < map->gone.count; i++) {
        if (i < map->old_gone) {
            free_tensor(&map->gone.items[i]);
        } else {
            map->gone.items[kept++] = map->gone.items[i];
        }
    }
    map->old_gone = map->gone.count = kept;
    kept = 0;
    for (size_t i = 0; i < map->calls.count; i++) {
        if (i < map->old_calls && !map->calls.items[i].is_traced) {
            free_call(&map->calls.items[i]);
        } else {
            map->calls.items[kept++] = map->calls.items[i];
        }
    }
    map->old_calls = map->calls.count = kept;
}

void tensor_map_take(struct tensor_map *map, const char *line) {
    json_auto_t *entry = json_loads(line, 0, NULL);
    json_int_t first = 0, end = 0;
    int is_closed = 0, is_traced = 0;
    json_t *added = NULL, *freed = NULL, *own = NULL, *late_reads = NULL;
    if (json_unpack(entry, "[IIbboooo]", &first, &end, &is_closed, &is_traced, &added, &freed, &own, &late_reads) !=
        0) {
        return;
    }
    const struct mapped_call call = {
        .first_op = (uint32_t)first, .end_op = (uint32_t)end, .is_closed = is_closed != 0, .is_traced = is_traced != 0};
    for (size_t i = 0; i < json_array_size(added); i++) {
        add_tensor(map, json_array_get(added, i), call.end_op);
    }
    if (json_is_array(own) && call.first_op >= map->known_ops && call.end_op > call.first_op) {
        add_call(map, call, own);
    }
    for (size_t i = 0; i < json_array_size(late_reads); i++) {
        add_late_read(map, json_array_get(late_reads, i), end != first ? call.first_op : 0);
    }
    /* These come last, since a call may free its own input. */
    for (size_t i = 0; i < json_array_size(freed); i++) {
        retire_tensor(map, index_in(freed, i), call.first_op);
    }
    map->known_ops = (uint32_t)max_u64(map->known_ops, call.end_op);
    if (++map->lines % TENSOR_MAP_KEPT_LINES == 0) {
        forget_old(map);
    }
}

void tensor_map_read(struct tensor_map *map, const char *path) {
    if (map->file == NULL && (map->file = fopen(path, "re")) == NULL) {
        return;
    }
    char *line = NULL;
    size_t capacity = 0;
    fseek(map->file, map->end, SEEK_SET);
    for (ssize_t size = 0; (size = getline(&line, &capacity, map->file)) > 0 && line[size - 1] == '\n';) {
        tensor_map_take(map, line);
        map->end += size;
    }
    free(line);
}

static int compare_op_with_call(const void *op, const void *item) {
    const struct mapped_call *call = item;
    return (*(const uint32_t *)op >= call->end_op) - (*(const uint32_t *)op < call->first_op);
}

static bool is_in_memory(const struct mapped_tensor *tensor, uint32_t chip, bool is_dram) {
    return tensor->is_dram == is_dram && chip < 64 && (tensor->chips >> chip & 1) != 0;
}

static bool is_victim(const struct mapped_tensor *tensor, const struct mapped_call *call, uint32_t chip, bool is_dram,
                      uint32_t address) {
    return address - tensor->address < tensor->bytes && is_in_memory(tensor, chip, is_dram) &&
           tensor->first_op <= call->first_op;
}

static const struct mapped_tensor *find_victim(const struct tensor_map *map, const struct mapped_call *call,
                                               uint32_t chip, bool is_dram, uint32_t address) {
    VECTOR_FOR(tensor, &map->live) {
        if (is_victim(tensor, call, chip, is_dram, address)) {
            return tensor;
        }
    }
    /* Nothing tells whether a tensor went before a replay or after it. */
    for (size_t i = map->gone.count; !call->is_traced && i-- > 0 && map->gone.items[i].end_op >= call->end_op;) {
        if (is_victim(&map->gone.items[i], call, chip, is_dram, address)) {
            return &map->gone.items[i];
        }
    }
    return NULL;
}

static const struct mapped_call *find_call(const struct tensor_map *map, uint32_t op) {
    return map->calls.count == 0
               ? NULL
               : bsearch(&op, map->calls.items, map->calls.count, sizeof *map->calls.items, compare_op_with_call);
}

static void add_write(struct finding *finding, bool is_dram, uint32_t address, const struct mapped_tensor *victim) {
    finding->numbers[0] = is_dram;
    finding->numbers[1] = address;
    if (victim != NULL) {
        finding->subject = victim->text;
        finding->subject_op = victim->maker;
        finding->subject_call = victim->call;
    }
}

bool tensor_map_judge(const struct tensor_map *map, uint32_t op, uint32_t chip, bool is_dram, uint32_t address,
                      struct finding *finding) {
    const struct mapped_call *call = find_call(map, op);
    if (call == NULL || (!is_dram && address < map->lowest_in_l1)) {
        return false;
    }
    const struct mapped_tensor *below = NULL;
    VECTOR_FOR(own, &call->own) {
        if (own->is_dram != is_dram || own->address > address) {
            continue;
        }
        if (address - own->address < own->bytes) {
            return false;
        }
        below = below == NULL || own->address > below->address ? own : below;
    }
    /* Memory of no known tensor may hold a result that never left the call, or in L1 a buffer or a semaphore. */
    const struct mapped_tensor *victim = find_victim(map, call, chip, is_dram, address);
    if (victim == NULL && !(call->is_closed && is_dram)) {
        return false;
    }
    add_write(finding, is_dram, address, victim);
    if (below != NULL && address - below->address - below->bytes < below->bytes) {
        finding->origin = below->text;
        finding->numbers[2] = address - below->address - below->bytes + 1;
    }
    return true;
}

bool tensor_map_is_traced(const struct tensor_map *map, uint32_t op) {
    const struct mapped_call *call = find_call(map, op);
    return call != NULL && call->is_traced;
}

bool late_read_judge(const struct late_read *read, uint32_t op, uint32_t chip, bool is_dram, uint32_t address,
                     struct finding *finding) {
    const struct mapped_tensor *victim = &read->tensor;
    if (op < read->first_op || op >= read->end_op || address - victim->address >= victim->bytes ||
        !is_in_memory(victim, chip, is_dram)) {
        return false;
    }
    add_write(finding, is_dram, address, victim);
    finding->numbers[2] = read->reader;
    return true;
}

void tensor_map_keep_reads(struct tensor_map *map, size_t most) {
    if (map->late_reads.count <= most) {
        return;
    }
    const size_t excess = map->late_reads.count - most;
    for (size_t i = 0; i < excess; i++) {
        free_tensor(&map->late_reads.items[i].tensor);
    }
    memmove(map->late_reads.items, map->late_reads.items + excess, most * sizeof *map->late_reads.items);
    map->late_reads.count = most;
}

void tensor_map_free(struct tensor_map *map) {
    if (map->file != NULL) {
        fclose(map->file);
    }
    VECTOR_FOR(tensor, &map->live) {
        free_tensor(tensor);
    }
    VECTOR_FOR(tensor, &map->gone) {
        free_tensor(tensor);
    }
    VECTOR_FOR(call, &map->calls) {
        free_call(call);
    }
    tensor_map_keep_reads(map, 0);
    VECTOR_FREE(&map->live);
    VECTOR_FREE(&map->gone);
    VECTOR_FREE(&map->calls);
    VECTOR_FREE(&map->late_reads);
}
