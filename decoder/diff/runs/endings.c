#include "decoder/diff/runs/endings.h"

#include "decoder/hang/record.h"
#include "decoder/output/output.h"
#include "util/utf8.h"

#define QUOTED_BYTES 400u

bool endings_take(struct endings *endings, enum side side, const struct record *record, struct dprint_error *error) {
    free(endings->last[side]);
    endings->last[side] = record_copy(record);
    return endings->last[side] != NULL || fail_memory(error);
}

bool endings_agree(const struct endings *endings) {
    const struct record *a = endings->last[SIDE_A];
    const struct record *b = endings->last[SIDE_B];
    if (a == NULL || b == NULL) {
        return a == b;
    }
    if (a->view.type != b->view.type) {
        return false;
    }
    if (a->view.type == DPRINT_RECORD_HANG) {
        return hangs_are_alike(a, b);
    }
    return strcmp(a->message, b->message) == 0;
}

static void append_first_line(struct bytes *out, const struct record *record) {
    SCOPED(bytes) text = {0};
    record_render(&text, record, &(struct style){0});
    const size_t size = strcspn(bytes_string(&text), "\n");
    const size_t start = out->size;
    bytes_append(out, text.data, min_u64(size, QUOTED_BYTES));
    bytes_append_string(out, size > QUOTED_BYTES ? "..." : "");
    utf8_escape_controls(out, start);
}

void endings_append(struct bytes *out, const struct endings *endings) {
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        bytes_printf(out, "  %c: ", "AB"[side]);
        if (endings->last[side] != NULL) {
            append_first_line(out, endings->last[side]);
        } else {
            bytes_append_string(out, "(no warning or failure)");
        }
        bytes_append_char(out, '\n');
    }
}

void endings_free(struct endings *endings) {
    free(endings->last[SIDE_A]);
    free(endings->last[SIDE_B]);
}
