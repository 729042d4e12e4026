#include "decoder/events/op_key.h"

#include "util/utf8.h"

int op_key_compare(struct op_key a, struct op_key b) {
    const uint32_t left[] = {a.rank, a.process, a.op, a.chip};
    const uint32_t right[] = {b.rank, b.process, b.op, b.chip};
    for (size_t i = 0; i < COUNT_OF(left); i++) {
        if (left[i] != right[i]) {
            return compare_numbers(left[i], right[i]);
        }
    }
    return 0;
}

size_t op_name_stem_size(const char *name, size_t size) {
    static const char *const endings[] = {"Operation", "Device"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const size_t ending = strlen(endings[i]);
        if (size <= ending || memcmp(name + size - ending, endings[i], ending) != 0) {
            break;
        }
        size -= ending;
    }
    return size;
}

void op_append(struct bytes *out, uint32_t process, uint32_t op, struct op_texts texts) {
    bool is_enclosed = false;
    if (op == 0) {
        return;
    }
    bytes_printf(out, "op %u", op);
    /* Most commands have one process. */
    if (process > 1) {
        bytes_printf(out, " of process %u", process);
    }
    for (size_t i = 0; i <= OP_LABEL; i++) {
        if (texts.parts[i] != NULL) {
            bytes_append_string(out, is_enclosed ? ", " : " (");
            utf8_append_printable(out, texts.parts[i]);
            is_enclosed = true;
        }
    }
    if (is_enclosed) {
        bytes_append_char(out, ')');
    }
}
