#include "host/check/tensor_map.h"

#include "util/error.h"
#include "util/json.h"

static void add_tensor(struct tensor_map *map, json_t *facts, uint32_t first_op) {
    int is_dram = 0;
    json_int_t address = 0, bytes = 0, chips = 0, maker = 0;
    const char *text = "", *call = "";
    /* A wrong one keeps its place, since tensors go by their index. */
    json_unpack(facts, "[bIIIIss]", &is_dram, &address, &bytes, &chips, &maker, &text, &call);
    struct mapped_tensor tensor = {is_dram != 0, (uint32_t)address, (uint32_t)bytes, (uint64_t)chips, first_op,
                                   UINT32_MAX,   (uint32_t)maker,   strdup(text),    strdup(call)};
    if (tensor.text == NULL || tensor.call == NULL || !VECTOR_PUSH(&map->tensors, tensor)) {
        free(tensor.text);
        free(tensor.call);
        map->tensors.failed = true;
    } else if (!tensor.is_dram && (map->lowest_in_l1 == 0 || tensor.address < map->lowest_in_l1)) {
        map->lowest_in_l1 = tensor.address;
    }
}

static size_t index_in(const json_t *list, size_t position) {
    return (size_t)json_integer_value(json_array_get(list, position));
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
    for (size_t i = 0; i < json_array_size(added); i++) {
        add_tensor(map, json_array_get(added, i), (uint32_t)end);
    }
    for (size_t i = 0; i < json_array_size(freed); i++) {
        if (index_in(freed, i) < map->tensors.count) {
            map->tensors.items[index_in(freed, i)].end_op = (uint32_t)first;
        }
    }
    struct mapped_call call = {(uint32_t)first, (uint32_t)end, map->own.count, 0, is_closed != 0, is_traced != 0};
    for (size_t i = 0; i < json_array_size(own); i++) {
        call.own_count += index_in(own, i) < map->tensors.count && VECTOR_PUSH(&map->own, index_in(own, i));
    }
    if (json_is_array(own) && call.first_op >= map->known_ops && call.end_op > call.first_op) {
        VECTOR_PUSH(&map->calls, call);
    }
    for (size_t i = 0; i < json_array_size(late_reads); i++) {
        const json_t *read = json_array_get(late_reads, i);
        if (index_in(read, 0) < map->tensors.count) {
            VECTOR_PUSH(&map->late_reads,
                        (struct late_read){index_in(read, 0), (uint32_t)index_in(read, 1), (uint32_t)index_in(read, 2),
                                           end != first ? call.first_op : 0});
        }
    }
    map->known_ops = (uint32_t)max_u64(map->known_ops, call.end_op);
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

static const struct mapped_tensor *find_victim(const struct tensor_map *map, const struct mapped_call *call,
                                               uint32_t chip, bool is_dram, uint32_t address) {
    for (size_t i = map->tensors.count; i-- > 0;) {
        const struct mapped_tensor *tensor = &map->tensors.items[i];
        if (address - tensor->address < tensor->bytes && is_in_memory(tensor, chip, is_dram) &&
            tensor->first_op <= call->first_op && tensor->end_op >= call->end_op) {
            return tensor;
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
    if (call == NULL || map->tensors.failed || map->own.failed || (!is_dram && address < map->lowest_in_l1)) {
        return false;
    }
    const struct mapped_tensor *below = NULL;
    for (size_t i = 0; i < call->own_count; i++) {
        const struct mapped_tensor *own = &map->tensors.items[map->own.items[call->first_own + i]];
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

bool tensor_map_judge_replay(const struct tensor_map *map, const struct late_read *read, uint32_t op, uint32_t chip,
                             bool is_dram, uint32_t address, struct finding *finding) {
    const struct mapped_tensor *victim = &map->tensors.items[read->tensor];
    if (op < read->first_op || op >= read->end_op || address - victim->address >= victim->bytes ||
        !is_in_memory(victim, chip, is_dram)) {
        return false;
    }
    add_write(finding, is_dram, address, victim);
    finding->numbers[2] = read->reader;
    return true;
}

void tensor_map_free(struct tensor_map *map) {
    if (map->file != NULL) {
        fclose(map->file);
    }
    VECTOR_FOR(tensor, &map->tensors) {
        free(tensor->text);
        free(tensor->call);
    }
    VECTOR_FREE(&map->tensors);
    VECTOR_FREE(&map->calls);
    VECTOR_FREE(&map->own);
    VECTOR_FREE(&map->late_reads);
}
