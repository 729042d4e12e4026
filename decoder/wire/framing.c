#include "decoder/wire/framing.h"

#include <string.h>

static bool is_op_mark(uint32_t header) {
    return (header & 0xFFFFu) == DPRINT_CONTROL_WORD(DPRINT_CONTROL_OP_MARK, 0);
}

bool mark_parse(const uint32_t *at, struct mark *mark) {
    if ((*at & 0xFFFFu) == DPRINT_CONTROL_WORD(DPRINT_CONTROL_MARK, 0)) {
        *mark = (struct mark){.launch = at[0] >> 16, .dropped = at[1]};
        return true;
    }
    *mark = (struct mark){.launch = at[1] >> DPRINT_LAUNCH_SHIFT, .dropped = at[2]};
    if (is_op_mark(*at)) {
        mark->op = at[3];
        mark->kernel = at[4];
    }
    return at[0] >> 16 == dprint_mark_check(at[1] + at[2] + mark->op + mark->kernel);
}

const uint32_t *batch_take_record(struct batch *batch, uint32_t version) {
    const uint32_t *record = batch->at;
    uint32_t length = record == batch->end ? 0 : record_length(version, *record);
    if (length == 0 || length > batch->end - record) {
        return NULL;
    }
    batch->at += length;
    return record;
}

bool batch_take_op_mark(struct batch *batch, struct mark *mark) {
    /* Marks are rare, and memchr() finds their lowest byte many times faster than a loop over the words. */
    const int lowest_byte = DPRINT_CONTROL_WORD(DPRINT_CONTROL_OP_MARK, 0) & 0xFF;
    while (batch->at != batch->end) {
        const char *found = memchr(batch->at, lowest_byte, (size_t)(batch->end - batch->at) * 4);
        if (found == NULL) {
            break;
        }
        const uint32_t *at = batch->at + (found - (const char *)batch->at) / 4;
        batch->at = at + 1;
        if (batch->end - at >= (ptrdiff_t)DPRINT_OP_MARK_WORDS && is_op_mark(*at) && mark_parse(at, mark)) {
            return true;
        }
    }
    return false;
}
