#include <dprint/find.h>
#include <inttypes.h>

#include "decoder/events/op_key.h"
#include "decoder/find/find_text.h"
#include "decoder/tensor/text.h"

#define MAX_FINDS_PER_TEST 10u

struct kept_find {
    struct dprint_record *record;
    char *text;
    bool made;
};

/* Calls of one kind that get no message of their own. */
struct call_count {
    uint64_t count;
    struct bytes first, last; /* what there is to say of these two */
    uint64_t latest_call[3];  /* its rank, process and number */
};

static void call_count_free(struct call_count *calls) {
    bytes_free(&calls->first);
    bytes_free(&calls->last);
}

struct dprint_finder {
    struct origins origins;
    VECTOR(struct kept_find) finds;
    struct map places; /* of the finds so far, as keys */
    struct map tests;  /* to how many finds each has had */
    uint64_t other_chips;
    struct call_count repeated, passed_on, filtered, doubtful, unwritten, unwanted;
    uint64_t found_call[3]; /* of the latest find */
    struct bytes summary;
};

struct dprint_finder *dprint_finder_create(struct dprint_error *error) {
    struct dprint_finder *finder = calloc(1, sizeof *finder);
    if (finder == NULL) {
        fail_memory(error);
    }
    return finder;
}

static void keep_find(struct dprint_finder *finder, const struct dprint_record *view, struct bytes *text, bool made) {
    struct record light = *record_of(view);
    light.word_count = view->type == DPRINT_RECORD_TENSOR ? 0 : light.word_count;
    const struct kept_find find = {dprint_record_copy(&light.view), strdup(bytes_string(text)), made};
    if (find.record == NULL || find.text == NULL || !VECTOR_PUSH(&finder->finds, find)) {
        dprint_record_free(find.record);
        free(find.text);
    }
}

/* Counts one more under the key, and returns how many there were. */
static uint32_t count_key(struct map *counts, const void *key, size_t size) {
    uint32_t *count = map_slot(counts, key, size, sizeof *count);
    return count == NULL ? 0 : (*count)++;
}

/* ---- Tensors. ---- */

/* Returns whether `call` was this tensor's already. */
static bool turn_to_call(uint64_t call[3], const struct dprint_record *record,
                         const struct dprint_recorded_tensor *tensor) {
    const uint64_t own[3] = {tensor->rank, record->process, tensor->call_number};
    const bool is_same = memcmp(call, own, sizeof own) == 0;
    memcpy(call, own, sizeof own);
    return is_same;
}

static void call_count_add(struct call_count *calls, const struct dprint_record *record,
                           const struct dprint_recorded_tensor *tensor) {
    if (turn_to_call(calls->latest_call, record, tensor)) {
        return;
    }
    struct bytes *name = calls->count++ == 0 ? &calls->first : &calls->last;
    name->size = 0;
    tensor_append_call(name, record, tensor);
}

/* A loop, or a model's next layer, would otherwise say the same thing again. */
static bool deserves_message(struct dprint_finder *finder, const struct dprint_record *record,
                             const struct dprint_recorded_tensor *tensor, uint32_t kinds) {
    SCOPED(bytes) key = {0};
    bytes_printf(&key, "%u %u %s", tensor->rank, record->process, tensor->test);
    const size_t test_size = key.size;
    bytes_printf(&key, "\n%u %u %s %s %s", kinds, tensor->role, tensor->call, tensor->line, tensor->callers);
    return key.failed || (count_key(&finder->places, key.data, key.size) == 0 &&
                          count_key(&finder->tests, key.data, test_size) < MAX_FINDS_PER_TEST);
}

static void report_tensor(struct dprint_finder *finder, const struct dprint_record *record,
                          const struct dprint_recorded_tensor *tensor, const struct origin_of_values *origin) {
    const uint32_t kinds = origin->fresh & tensor->wanted;
    const uint64_t call[3] = {tensor->rank, record->process, tensor->call_number};
    if (deserves_message(finder, record, tensor, kinds)) {
        SCOPED(bytes) text = {0};
        find_append_tensor(&text, record, tensor, origin, kinds);
        keep_find(finder, record, &text, tensor->role == DPRINT_TENSOR_RESULT && !origin->is_supplied);
        turn_to_call(finder->found_call, record, tensor);
    } else if (memcmp(call, finder->found_call, sizeof call) != 0) {
        call_count_add(&finder->repeated, record, tensor);
    } else {
        finder->other_chips++;
    }
}

static void take_tensor(struct dprint_finder *finder, const struct dprint_record *record,
                        const struct dprint_recorded_tensor *tensor, bool is_kept) {
    if (tensor->wanted == 0) {
        return;
    }
    const struct origin_of_values origin = origins_trace(&finder->origins, record->process, tensor);
    if ((origin.fresh & tensor->wanted) != 0 && is_kept) {
        report_tensor(finder, record, tensor, &origin);
    } else if ((origin.fresh & tensor->wanted) != 0) {
        call_count_add(&finder->filtered, record, tensor);
    } else if ((origin.doubtful & tensor->wanted) != 0) {
        call_count_add(&finder->doubtful, record, tensor);
    } else if ((origin.unwritten & tensor->wanted) != 0) {
        call_count_add(&finder->unwritten, record, tensor);
    } else if (origin.passed_on != 0 && tensor->role <= DPRINT_TENSOR_LATE_RESULT) {
        call_count_add(&finder->passed_on, record, tensor);
    } else if (origin.fresh == DPRINT_FOUND_INFINITY) {
        call_count_add(&finder->unwanted, record, tensor);
    }
}

/* ---- Pages. ---- */

static bool is_outside_buffer(const struct elements *page) {
    return page->place.tapped &&
           (page->type == DPRINT_TYPE_TILE ? page->tile.refusal : page->pages.refusal) == DPRINT_OUTSIDE_BUFFER;
}

/* Returns whether it was sent only as a find. */
static bool take_page(struct dprint_finder *finder, const struct dprint_record *record) {
    struct argument argument;
    struct elements page;
    if (!record_find_argument(record_of(record), 0, &argument) || !elements_open(&page, &argument)) {
        return false;
    }
    const bool was_scanned = page.format != NULL && page.place.found != 0;
    const struct op_key op = op_key_of(record);
    const uint32_t key[] = {op.rank, op.process, op.chip, op.op, was_scanned ? UINT32_MAX : page.place.buffer};
    if ((was_scanned || is_outside_buffer(&page)) && count_key(&finder->places, key, sizeof key) == 0) {
        SCOPED(bytes) text = {0};
        (was_scanned ? find_append_scanned_page : find_append_stray_page)(&text, record, &page);
        keep_find(finder, record, &text, false);
    }
    return was_scanned;
}

bool dprint_finder_take(struct dprint_finder *finder, const struct dprint_record *record) {
    struct dprint_recorded_tensor tensor;
    if (!dprint_record_tensor(record, &tensor)) {
        return record->type == DPRINT_RECORD_TILE && take_page(finder, record);
    }
    take_tensor(finder, record, &tensor, true);
    return !tensor.is_listed;
}

void dprint_finder_leave_out(struct dprint_finder *finder, const struct dprint_record *record) {
    struct dprint_recorded_tensor tensor;
    if (dprint_record_tensor(record, &tensor)) {
        take_tensor(finder, record, &tensor, false);
    }
}

bool dprint_finder_get(struct dprint_finder *finder, size_t index, struct dprint_find *find) {
    if (index >= finder->finds.count) {
        return false;
    }
    const struct kept_find *kept = &finder->finds.items[index];
    *find = (struct dprint_find){.record = kept->record, .text = kept->text, .made = kept->made};
    return true;
}

/* `deed` follows "3 calls", and `remark` ends the line. */
static void append_calls(struct bytes *out, struct call_count *calls, const char *deed, const char *remark) {
    if (calls->count == 1) {
        bytes_printf(out, "%s %s%s\n", bytes_string(&calls->first), deed, remark);
    } else if (calls->count > 1) {
        bytes_printf(out, "%" PRIu64 " calls %s, from %s to %s%s\n", calls->count, deed, bytes_string(&calls->first),
                     bytes_string(&calls->last), remark);
    }
}

const char *dprint_finder_summary(struct dprint_finder *finder) {
    struct bytes *out = &finder->summary;
    out->size = 0;
    if (finder->other_chips != 0) {
        bytes_printf(
            out, "the same calls had such values in %" PRIu64 " more tensor%s, on other chips or in other results\n",
            finder->other_chips, plural(finder->other_chips));
    }
    append_calls(out, &finder->repeated, "had such values anew too", "");
    append_calls(out, &finder->filtered, "made a sought value", ". The filters leave that out");
    if (finder->finds.count != 0) {
        append_calls(out, &finder->passed_on, "only passed such values on", "");
    } else {
        append_calls(out, &finder->unwanted, "gave infinity",
                     ". On these chips a NaN often reaches memory as that, so try --find nan,inf");
    }
    append_calls(out, &finder->doubtful, "gave infinity", ". Not all inputs were read, and a mask may account for it");
    append_calls(out, &finder->unwritten, "gave NaN or infinity",
                 ". Such a call leaves parts of its result unwritten, so that need not be a fault");
    return bytes_string(out);
}

void dprint_finder_destroy(struct dprint_finder *finder) {
    if (finder == NULL) {
        return;
    }
    VECTOR_FOR(find, &finder->finds) {
        dprint_record_free(find->record);
        free(find->text);
    }
    VECTOR_FREE(&finder->finds);
    origins_free(&finder->origins);
    map_free(&finder->places);
    map_free(&finder->tests);
    call_count_free(&finder->repeated);
    call_count_free(&finder->passed_on);
    call_count_free(&finder->filtered);
    call_count_free(&finder->doubtful);
    call_count_free(&finder->unwritten);
    call_count_free(&finder->unwanted);
    bytes_free(&finder->summary);
    free(finder);
}
