#include "decoder/check/json.h"

#include "decoder/check/finding.h"
#include "util/error.h"

/* The names of each check's `numbers`. Those without one are only in the text. */
static const char *const number_names[DPRINT_CHECK_COUNT][3] = {
    [DPRINT_CHECK_UNRESERVED_PUSH] = {"capacity", NULL, "allowed"},
    [DPRINT_CHECK_UNWAITED_POP] = {"capacity", NULL, "allowed"},
    [DPRINT_CHECK_SPLIT_BLOCK] = {"capacity", "first_page"},
    [DPRINT_CHECK_OVERSIZED_WAIT] = {"capacity"},
    [DPRINT_CHECK_OVERRUN] = {"cb_bytes", "offset", "hit_cb"},
    [DPRINT_CHECK_BAD_ADDRESS] = {"address"},
    [DPRINT_CHECK_MISALIGNED] = {"address", "remote_address", "alignment"},
    [DPRINT_CHECK_MULTICAST_COUNT] = {"given", "receivers"},
    [DPRINT_CHECK_STRAY_WRITE] = {NULL, "remote_address"},
    [DPRINT_CHECK_STACK_OVERFLOW] = {"stack_bytes", "frame_bytes"},
    [DPRINT_CHECK_TRACE_OVERWRITE] = {NULL, "remote_address"},
};

static json_t *json_of_line(struct finding_line line) {
    json_t *object = json_object();
    object_set_text(&object, "file", line.file);
    object_set(&object, "line", json_integer(line.line));
    return object;
}

static void set_places(json_t **object, const struct finding *finding) {
    json_t *cores = json_array();
    struct cursor rest = finding->cores;
    for (struct dprint_core core; finding_take_core(&rest, &core);) {
        if (json_array_size(cores) == 0) {
            object_set(object, "chip", json_integer(core.chip));
            object_set(object, "core", json_pack("[I,I]", (json_int_t)core.x, (json_int_t)core.y));
        }
        array_append(&cores, json_pack("[I,I,I]", (json_int_t)core.chip, (json_int_t)core.x, (json_int_t)core.y));
    }
    object_set(object, "cores", cores);
    object_set_text(object, "risc", finding->risc);
    if (finding->lines[0].line != 0) {
        object_merge(object, json_of_line(finding->lines[0]));
    }
    json_t *callers = json_array();
    for (size_t i = 1; i < MAX_FINDING_LINES && finding->lines[i].line != 0; i++) {
        array_append(&callers, json_of_line(finding->lines[i]));
    }
    object_set(object, "callers", callers);
    if (finding->earlier.line != 0) {
        object_set(object, "transfer", json_of_line(finding->earlier));
    }
}

static void set_numbers(json_t **object, const struct finding *finding) {
    if (finding->buffer != DPRINT_CHECK_NONE) {
        object_set(object, "cb", json_integer(finding->buffer));
    }
    if (finding->amount != 0 || finding->check == DPRINT_CHECK_ZERO_LENGTH) {
        object_set(object, finding->action >= DPRINT_ACTION_READ ? "bytes" : "pages", json_integer(finding->amount));
    }
    for (size_t i = 0; i < COUNT_OF(number_names[0]); i++) {
        if (number_names[finding->check][i] != NULL && finding->numbers[i] != DPRINT_CHECK_NONE) {
            object_set(object, number_names[finding->check][i], json_integer(finding->numbers[i]));
        }
    }
    if (finding->check != DPRINT_CHECK_STACK_OVERFLOW && *finding->subject != 0) {
        object_set_text(object, "hit_tensor", finding->subject);
        object_set_text(object, "hit_call", *finding->subject_call != 0 ? finding->subject_call : NULL);
    }
    if (finding->subject_op != 0) {
        object_set(object, "hit_op", json_integer(finding->subject_op));
    }
}

json_t *json_of_finding(const struct record *record) {
    struct finding finding;
    json_t *object = json_object();
    if (finding_decode(&finding, record->facts, record->facts_size)) {
        object_set_text(&object, "check", check_name(finding.check));
        object_set_text(&object, "action", finding.action != DPRINT_ACTION_NONE ? action_name(finding.action) : NULL);
        object_set(&object, "count", json_of_natural(finding.count));
        object_set(&object, "rank", json_integer(record->rank));
        object_set(&object, "launch", json_integer(finding.launch));
        set_places(&object, &finding);
        set_numbers(&object, &finding);
    }
    return object;
}
