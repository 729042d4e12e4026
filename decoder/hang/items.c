#include "decoder/hang/items.h"

#include "util/error.h"

enum member_type { MEMBER_BOOL, MEMBER_U32, MEMBER_U64, MEMBER_I32, MEMBER_I64, MEMBER_TEXT };

struct member {
    uint32_t number; /* as stored, so it is never changed or used again */
    enum member_type type;
    size_t offset;
};

/* clang-format off */
#define MEMBER(number, owner, name) { \
    number, \
    _Generic((struct owner){0}.name, bool: MEMBER_BOOL, uint32_t: MEMBER_U32, uint64_t: MEMBER_U64, \
             int32_t: MEMBER_I32, int64_t: MEMBER_I64, const char *: MEMBER_TEXT), \
    offsetof(struct owner, name)}
/* clang-format on */

static const struct member kernel_members[] = {
    MEMBER(1, kernel_facts, name),
    MEMBER(2, kernel_facts, source),
    MEMBER(3, kernel_facts, under_metal),
    MEMBER(4, kernel_facts, is_marked),
    MEMBER(5, kernel_facts, built_without),
    MEMBER(6, kernel_facts, lists_uses),
    MEMBER(7, kernel_facts, pushes.constant),
    MEMBER(8, kernel_facts, pushes.varies),
    MEMBER(9, kernel_facts, pops.constant),
    MEMBER(10, kernel_facts, pops.varies),
    MEMBER(11, kernel_facts, semaphores.constant),
    MEMBER(12, kernel_facts, semaphores.varies),
    MEMBER(13, kernel_facts, signals),
    MEMBER(14, kernel_facts, signals_locally),
    MEMBER(15, kernel_facts, unmarked_waits),
    MEMBER(16, kernel_facts, unlisted_uses),
    MEMBER(17, kernel_facts, is_mux),
    MEMBER(18, kernel_facts, signals_by_fabric),
    MEMBER(19, kernel_facts, multicasts),
    MEMBER(20, kernel_facts, ends_mux),
};

static const struct member rank_members[] = {
    MEMBER(1, hang_rank, rank),
    MEMBER(2, hang_rank, reason),
    MEMBER(3, hang_rank, still_ns),
};

static const struct member core_members[] = {
    MEMBER(1, hang_core, core.chip),
    MEMBER(2, hang_core, core.type),
    MEMBER(3, hang_core, core.x),
    MEMBER(4, hang_core, core.y),
    MEMBER(5, hang_core, process),
    MEMBER(6, hang_core, op),
    MEMBER(7, hang_core, op_texts.name),
    MEMBER(8, hang_core, op_texts.call),
    MEMBER(9, hang_core, op_texts.label),
    MEMBER(10, hang_core, has_buffers),
    MEMBER(11, hang_core, op_texts.callers),
    MEMBER(12, hang_core, op_texts.inputs),
    MEMBER(13, hang_core, op_texts.results),
    MEMBER(14, hang_core, is_moving),
    MEMBER(15, hang_core, is_polling),
    MEMBER(16, hang_core, is_overwritten),
    MEMBER(17, hang_core, op_may_be_later),
    MEMBER(18, hang_core, nocs[0].atomics),
    MEMBER(19, hang_core, nocs[0].signal_address),
    MEMBER(20, hang_core, nocs[0].signal_x),
    MEMBER(21, hang_core, nocs[0].signal_y),
    MEMBER(22, hang_core, nocs[0].is_busy),
    MEMBER(23, hang_core, nocs[1].atomics),
    MEMBER(24, hang_core, nocs[1].signal_address),
    MEMBER(25, hang_core, nocs[1].signal_x),
    MEMBER(26, hang_core, nocs[1].signal_y),
    MEMBER(27, hang_core, nocs[1].is_busy),
};

static const struct member buffer_members[] = {
    MEMBER(1, buffer_item, id),
    MEMBER(2, buffer_item, buffer.pages),
    MEMBER(3, buffer_item, buffer.pushed),
    MEMBER(4, buffer_item, buffer.filled),
};

static const struct member risc_members[] = {
    MEMBER(1, risc_item, risc.index),
    MEMBER(2, risc_item, risc.name),
    MEMBER(3, risc_item, risc.is_compute),
    MEMBER(4, risc_item, risc.state),
    MEMBER(5, risc_item, kernel),
    MEMBER(6, risc_item, risc.wait.kind),
    MEMBER(7, risc_item, risc.wait.key),
    MEMBER(8, risc_item, risc.wait.semaphore),
    MEMBER(9, risc_item, risc.wait.wanted),
    MEMBER(10, risc_item, risc.wait.present),
    MEMBER(11, risc_item, risc.wait.is_counted),
    MEMBER(12, risc_item, risc.wait.after_return),
    MEMBER(13, risc_item, risc.address),
    MEMBER(14, risc_item, risc.ra),
    MEMBER(15, risc_item, risc.queued_address),
    MEMBER(16, risc_item, risc.last_print),
    MEMBER(17, risc_item, risc.condition),
    MEMBER(18, risc_item, risc.multicast.left),
    MEMBER(19, risc_item, risc.multicast.top),
    MEMBER(20, risc_item, risc.multicast.right),
    MEMBER(21, risc_item, risc.multicast.bottom),
    MEMBER(22, risc_item, risc.multicast.receivers),
    MEMBER(23, risc_item, risc.argument_count),
    MEMBER(24, risc_item, risc.arguments[0]),
    MEMBER(25, risc_item, risc.arguments[1]),
    MEMBER(26, risc_item, risc.arguments[2]),
    MEMBER(27, risc_item, risc.arguments[3]),
    MEMBER(28, risc_item, risc.arguments[4]),
    MEMBER(29, risc_item, risc.arguments[5]),
    MEMBER(30, risc_item, risc.arguments[6]),
    MEMBER(31, risc_item, risc.arguments[7]),
};

static const struct member place_members[] = {
    MEMBER(1, place_item, role),
    MEMBER(2, place_item, place.call),
    MEMBER(3, place_item, place.innermost.file),
    MEMBER(4, place_item, place.innermost.line),
    MEMBER(5, place_item, place.main_line),
    MEMBER(6, place_item, place.subject),
};

static const struct member line_members[] = {
    MEMBER(1, source_line, file),
    MEMBER(2, source_line, line),
};

static const struct member unseen_chip_members[] = {
    MEMBER(1, unseen_chip, chip),
};

static const struct member use_members[] = {
    MEMBER(1, kernel_use, kind),      MEMBER(2, kernel_use, key),     MEMBER(3, kernel_use, line.file),
    MEMBER(4, kernel_use, line.line), MEMBER(5, kernel_use, subject),
};

static const struct member chip_members[] = {
    MEMBER(1, hang_chip, chip),       MEMBER(2, hang_chip, process),       MEMBER(3, hang_chip, has_place),
    MEMBER(4, hang_chip, row),        MEMBER(5, hang_chip, column),        MEMBER(6, hang_chip, highest_op),
    MEMBER(7, hang_chip, logged_ops), MEMBER(8, hang_chip, finished_ops),  MEMBER(9, hang_chip, launches),
    MEMBER(10, hang_chip, last_op),   MEMBER(11, hang_chip, last_op_name),
};

static const struct member word_members[] = {
    MEMBER(1, hang_word, x),
    MEMBER(2, hang_word, y),
    MEMBER(3, hang_word, address),
    MEMBER(4, hang_word, value),
};

static const struct member link_members[] = {
    MEMBER(1, hang_link, channel),    MEMBER(2, hang_link, has_ended), MEMBER(3, hang_link, state),
    MEMBER(4, hang_link, has_client), MEMBER(5, hang_link, client_x),  MEMBER(6, hang_link, client_y),
    MEMBER(7, hang_link, queued),
};

static const struct member_list {
    const struct member *members;
    size_t count;
} member_lists[] = {
    [ITEM_KERNEL] = {kernel_members, COUNT_OF(kernel_members)},
    [ITEM_RANK] = {rank_members, COUNT_OF(rank_members)},
    [ITEM_CORE] = {core_members, COUNT_OF(core_members)},
    [ITEM_BUFFER] = {buffer_members, COUNT_OF(buffer_members)},
    [ITEM_RISC] = {risc_members, COUNT_OF(risc_members)},
    [ITEM_PLACE] = {place_members, COUNT_OF(place_members)},
    [ITEM_LINE] = {line_members, COUNT_OF(line_members)},
    [ITEM_UNSEEN_CHIP] = {unseen_chip_members, COUNT_OF(unseen_chip_members)},
    [ITEM_USE] = {use_members, COUNT_OF(use_members)},
    [ITEM_CHIP] = {chip_members, COUNT_OF(chip_members)},
    [ITEM_WORD] = {word_members, COUNT_OF(word_members)},
    [ITEM_LINK] = {link_members, COUNT_OF(link_members)},
};

/* Zigzag form keeps a small negative number short. */
static uint64_t zigzag_of(int64_t value) {
    return value < 0 ? 2 * ~(uint64_t)value + 1 : 2 * (uint64_t)value;
}

static int64_t zigzag_value(uint64_t number) {
    return number % 2 != 0 ? ~(int64_t)(number / 2) : (int64_t)(number / 2);
}

static void append_item(struct bytes *out, enum item_type type, const void *data, size_t size) {
    bytes_append_varint(out, type);
    bytes_append_varint(out, size);
    bytes_append(out, data, size);
}

/* The text's number, from 1. It is zero for null. */
static uint64_t write_text(struct item_writer *writer, const char *text) {
    if (text == NULL) {
        return 0;
    }
    const size_t size = strnlen(text, MAX_ITEM_TEXT_BYTES);
    uint64_t *number = map_slot(&writer->texts, text, size, sizeof *number);
    if (number == NULL) {
        writer->out->failed = true;
        return 0;
    }
    if (*number == 0) {
        *number = map_count(&writer->texts);
        append_item(writer->out, ITEM_TEXT, text, size);
    }
    return *number;
}

static uint64_t get_member(struct item_writer *writer, enum member_type type, const void *at) {
    switch (type) {
    case MEMBER_BOOL:
        return *(const bool *)at;
    case MEMBER_U32:
        return *(const uint32_t *)at;
    case MEMBER_U64:
        return *(const uint64_t *)at;
    case MEMBER_I32:
        return zigzag_of(*(const int32_t *)at);
    case MEMBER_I64:
        return zigzag_of(*(const int64_t *)at);
    case MEMBER_TEXT:
        break;
    }
    return write_text(writer, *(const char *const *)at);
}

void item_write(struct item_writer *writer, enum item_type type, const void *item) {
    const struct member_list *list = &member_lists[type];
    writer->members.size = 0;
    for (const struct member *member = list->members; member < list->members + list->count; member++) {
        const uint64_t value = get_member(writer, member->type, (const char *)item + member->offset);
        if (value != 0) {
            bytes_append_varint(&writer->members, member->number);
            bytes_append_varint(&writer->members, value);
        }
    }
    append_item(writer->out, type, writer->members.data, writer->members.size);
    writer->out->failed |= writer->members.failed;
}

void item_writer_free(struct item_writer *writer) {
    map_free(&writer->texts);
    bytes_free(&writer->members);
}

static bool set_member(enum member_type type, void *at, uint64_t value, const text_vector *texts) {
    switch (type) {
    case MEMBER_BOOL:
        *(bool *)at = value != 0;
        return value <= 1;
    case MEMBER_U32:
        *(uint32_t *)at = (uint32_t)value;
        return value <= UINT32_MAX;
    case MEMBER_U64:
        *(uint64_t *)at = value;
        return true;
    case MEMBER_I32:
        *(int32_t *)at = (int32_t)zigzag_value(value);
        return value <= UINT32_MAX;
    case MEMBER_I64:
        *(int64_t *)at = zigzag_value(value);
        return true;
    case MEMBER_TEXT:
        break;
    }
    if (value > texts->count) {
        return false;
    }
    *(const char **)at = value == 0 ? NULL : texts->items[value - 1];
    return true;
}

bool item_read(enum item_type type, struct cursor members, const text_vector *texts, void *item) {
    const struct member_list *list = &member_lists[type];
    while (cursor_left(&members) != 0 && !members.failed) {
        const uint64_t number = cursor_take_varint(&members);
        const uint64_t value = cursor_take_varint(&members);
        for (const struct member *member = list->members; member < list->members + list->count; member++) {
            if (member->number == number && !set_member(member->type, (char *)item + member->offset, value, texts)) {
                return false;
            }
        }
    }
    return !members.failed;
}
