#include "decoder/check/text.h"

#include <inttypes.h>

#include "decoder/events/op_key.h"

static void append_amount(struct bytes *out, uint64_t amount, const char *unit) {
    bytes_printf(out, "%" PRIu64 " %s%s", amount, unit, plural(amount));
}

/* tt-metal writes a kernel that it is given as text into a file of its own, whose name alone would say nothing. */
static void append_line(struct bytes *out, const struct finding *finding, struct finding_line line) {
    const char *name = basename(line.file);
    if (strcmp(name, "kernel_includes.hpp") == 0) {
        bytes_printf(out, "%s/", finding->kernel);
    }
    bytes_printf(out, "%s:%u", name, line.line);
}

void finding_append_place(struct bytes *out, const struct finding *finding) {
    bytes_append_string(out, finding->risc);
    if (finding->lines[0].line == 0 || finding->check == DPRINT_CHECK_STACK_OVERFLOW) {
        bytes_printf(out, " in %s", *finding->kernel != 0 ? finding->kernel : "its kernel");
        return;
    }
    bytes_append_string(out, " at ");
    append_line(out, finding, finding->lines[0]);
    for (size_t i = 1; i < MAX_FINDING_LINES && finding->lines[i].line != 0; i++) {
        bytes_append_string(out, i == 1 ? " (called from " : ", ");
        append_line(out, finding, finding->lines[i]);
    }
    bytes_append_string(out, finding->lines[1].line != 0 ? ")" : "");
}

static void append_noc_core(struct bytes *out, uint32_t core) {
    bytes_printf(out, "the NoC coordinates %u,%u", core % (1u << DPRINT_CHECK_CORE_BITS),
                 core >> DPRINT_CHECK_CORE_BITS);
}

static bool is_of_transfer(const struct finding *finding) {
    return finding->action >= DPRINT_ACTION_READ;
}

/* As in " pushes 2 pages of CB 0", or " reads 32 bytes". */
static void append_action(struct bytes *out, const struct finding *finding) {
    static const char *const verbs[DPRINT_ACTION_COUNT] = {
        [DPRINT_ACTION_NONE] = "uses",      [DPRINT_ACTION_RESERVE] = "reserves", [DPRINT_ACTION_PUSH] = "pushes",
        [DPRINT_ACTION_WAIT] = "waits for", [DPRINT_ACTION_POP] = "pops",         [DPRINT_ACTION_READ] = "reads",
        [DPRINT_ACTION_WRITE] = "writes",   [DPRINT_ACTION_SIGNAL] = "writes",
    };
    bytes_printf(out, " %s ", verbs[finding->action]);
    append_amount(out, finding->amount, is_of_transfer(finding) ? "byte" : "page");
    if (!is_of_transfer(finding)) {
        bytes_printf(out, " of CB %u", finding->buffer);
    }
}

/* Where a transfer's bytes go in this core, or come from. */
static const char *near_preposition(const struct finding *finding) {
    return finding->action == DPRINT_ACTION_READ ? "into" : "from";
}

static void describe_uncovered(struct bytes *out, const struct finding *finding) {
    const bool pushes = finding->check == DPRINT_CHECK_UNRESERVED_PUSH;
    const uint32_t capacity = finding->numbers[0];
    const int64_t held = (int32_t)finding->numbers[1];
    const int64_t available = pushes ? capacity - held : held;
    append_action(out, finding);
    if (finding->numbers[2] == 0) {
        bytes_printf(out, " that it has not %s.", pushes ? "reserved" : "waited for");
    } else {
        bytes_printf(out, ", and %s only %u.", pushes ? "knows of room for" : "has waited for", finding->numbers[2]);
    }
    if (available >= finding->amount) {
        bytes_printf(out, " %s this time, but nothing makes sure of that.",
                     pushes ? "There was room" : "The pages were there");
    } else if (held >= 0 && held <= capacity) {
        bytes_printf(out, " The buffer holds %" PRId64 " of %u.", held, capacity);
    }
}

static void describe_early_release(struct bytes *out, const struct finding *finding) {
    const bool pushes = finding->check == DPRINT_CHECK_EARLY_PUSH;
    append_action(out, finding);
    bytes_printf(out, " that %s %s ", finding->earlier.line != 0 ? "the" : "an earlier", pushes ? "read" : "write");
    if (finding->earlier.line != 0 && strcmp(finding->earlier.file, finding->lines[0].file) == 0) {
        bytes_printf(out, "at line %u ", finding->earlier.line);
    } else if (finding->earlier.line != 0) {
        bytes_append_string(out, "at ");
        append_line(out, finding, finding->earlier);
        bytes_append_char(out, ' ');
    }
    bytes_append_string(out, pushes ? "may still be filling. No read barrier lies between them."
                                    : "may not have sent yet. No write barrier or flush lies between them.");
}

static void describe_early_return(struct bytes *out, const struct finding *finding) {
    const char *noun = finding->action == DPRINT_ACTION_SIGNAL ? "atomic" : action_name(finding->action);
    bytes_printf(out, " starts %s %s that may outlast the kernel. No %s barrier%s follows it.",
                 finding->action == DPRINT_ACTION_SIGNAL ? "an" : "a", noun, noun,
                 finding->action == DPRINT_ACTION_WRITE ? " or flush" : "");
}

static void describe_missing_buffer(struct bytes *out, const struct finding *finding) {
    append_action(out, finding);
    if (is_of_transfer(finding)) {
        bytes_printf(out, " %s 0x%x, the pointer of CB %u", near_preposition(finding), finding->numbers[0],
                     finding->buffer);
    }
    bytes_append_string(out, ", which this core does not have.");
}

static void describe_overrun(struct bytes *out, const struct finding *finding) {
    append_action(out, finding);
    bytes_printf(out, " %s CB %u at offset %u, and the buffer has %u. The last %u ", near_preposition(finding),
                 finding->buffer, finding->numbers[1], finding->numbers[0],
                 finding->numbers[1] + finding->amount - finding->numbers[0]);
    if (finding->numbers[2] == DPRINT_CHECK_NONE) {
        bytes_append_string(out, "are in no buffer.");
    } else {
        bytes_printf(out, "reach into CB %u.", finding->numbers[2]);
    }
}

static void describe_bad_address(struct bytes *out, const struct finding *finding) {
    const bool is_far = finding->numbers[3] != DPRINT_CHECK_NONE;
    append_action(out, finding);
    bytes_printf(out, " %s 0x%x", is_far ? "to" : near_preposition(finding), finding->numbers[0]);
    if (is_far) {
        bytes_append_string(out, " at ");
        append_noc_core(out, finding->numbers[3]);
    }
    if (finding->numbers[0] < finding->numbers[1]) {
        bytes_printf(out, ". Below 0x%x lie the firmware, its mailboxes and the print block.", finding->numbers[1]);
    } else {
        bytes_printf(out, ". L1 ends at 0x%x.", finding->numbers[2]);
    }
}

static void describe_multicast(struct bytes *out, const struct finding *finding) {
    const uint32_t flags = finding->numbers[2];
    const uint32_t corners = finding->numbers[3];
    bytes_printf(out, " multicasts with a count of %u to the cores %u,%u to %u,%u, which are ", finding->numbers[0],
                 corners & UINT8_MAX, corners >> 8 & UINT8_MAX, corners >> 16 & UINT8_MAX, corners >> 24);
    append_amount(out, finding->numbers[1], "receiver");
    if ((flags & DPRINT_MULTICAST_WRAPS) != 0) {
        bytes_append_string(out, ", since in this order the corners wrap around the chip on this NoC");
    } else if ((flags & DPRINT_MULTICAST_HOLDS_SENDER) != 0) {
        bytes_printf(out, " %s the sender", (flags & DPRINT_MULTICAST_LOOPS_BACK) != 0 ? "with" : "without");
    }
    bytes_append_char(out, '.');
}

static void append_victim(struct bytes *out, const struct finding *finding, uint32_t process) {
    bytes_printf(out, " It hits the tensor %s", finding->subject);
    if (finding->subject_op != 0) {
        bytes_append_string(out, " from ");
        op_append(out, process, finding->subject_op, (struct op_texts){.call = finding->subject_call});
    } else if (*finding->subject_call != 0) {
        bytes_printf(out, " from %s", finding->subject_call);
    }
}

static void append_far_write(struct bytes *out, const struct finding *finding) {
    bytes_printf(out, " writes over the byte at 0x%x in %s", finding->numbers[1],
                 finding->numbers[0] != 0 ? "DRAM" : "L1");
}

static void describe_stray_write(struct bytes *out, const struct finding *finding, uint32_t process) {
    append_far_write(out, finding);
    bytes_append_string(out, ", outside the op's tensors.");
    if (*finding->origin != 0) {
        bytes_append_string(out, " It reaches ");
        append_amount(out, finding->numbers[2], "byte");
        bytes_printf(out, " past its tensor %s in that bank.", finding->origin);
    }
    if (*finding->subject != 0) {
        append_victim(out, finding, process);
        bytes_append_char(out, '.');
    }
}

static void describe_trace_overwrite(struct bytes *out, const struct finding *finding, uint32_t process) {
    append_far_write(out, finding);
    bytes_append_string(out, " when its trace is replayed.");
    append_victim(out, finding, process);
    bytes_append_string(out, ", which was made after the capture, and which ");
    if (finding->numbers[2] != 0) {
        bytes_printf(out, "op %u", finding->numbers[2]);
    } else {
        bytes_append_string(out, "the host");
    }
    bytes_append_string(out, " then reads. Make that tensor before the capture.");
}

static void describe_overflow(struct bytes *out, const struct finding *finding) {
    bytes_printf(out, " overflows its stack, which has at most %u bytes.", finding->numbers[0]);
    if (finding->numbers[1] == 0) {
        return;
    }
    bytes_printf(out, " The largest frame has %u", finding->numbers[1]);
    if (*finding->origin != 0) {
        bytes_printf(out, ", in %s", finding->origin);
    }
    if (*finding->subject != 0) {
        bytes_printf(out, ", and `%s` at ", finding->subject);
        append_line(out, finding, finding->lines[0]);
        bytes_printf(out, " takes %u of them", finding->numbers[2]);
    }
    bytes_append_char(out, '.');
}

static void describe(struct bytes *out, const struct finding *finding, uint32_t process) {
    const uint32_t *numbers = finding->numbers;
    switch ((enum dprint_check)finding->check) {
    case DPRINT_CHECK_UNRESERVED_PUSH:
    case DPRINT_CHECK_UNWAITED_POP:
        describe_uncovered(out, finding);
        break;
    case DPRINT_CHECK_SPLIT_BLOCK:
        append_action(out, finding);
        bytes_printf(out, " from page %u of %u. A block must not step over the buffer's end.", numbers[1], numbers[0]);
        break;
    case DPRINT_CHECK_OVERSIZED_WAIT:
        append_action(out, finding);
        bytes_printf(out, ", which has only %u.", numbers[0]);
        break;
    case DPRINT_CHECK_MISSING_BUFFER:
        describe_missing_buffer(out, finding);
        break;
    case DPRINT_CHECK_EARLY_PUSH:
    case DPRINT_CHECK_EARLY_POP:
        describe_early_release(out, finding);
        break;
    case DPRINT_CHECK_EARLY_RETURN:
        describe_early_return(out, finding);
        break;
    case DPRINT_CHECK_OVERRUN:
        describe_overrun(out, finding);
        break;
    case DPRINT_CHECK_BAD_ADDRESS:
        describe_bad_address(out, finding);
        break;
    case DPRINT_CHECK_MISALIGNED:
        append_action(out, finding);
        bytes_printf(out, " from 0x%x to 0x%x. The two must be equal modulo %u.",
                     numbers[finding->action == DPRINT_ACTION_READ], numbers[finding->action != DPRINT_ACTION_READ],
                     numbers[2]);
        break;
    case DPRINT_CHECK_ZERO_LENGTH:
        append_action(out, finding);
        bytes_append_string(out, ". The NoC does not take a length of zero.");
        break;
    case DPRINT_CHECK_MISSING_CORE:
        bytes_append_string(out, finding->action == DPRINT_ACTION_READ ? " reads from " : " writes to ");
        append_noc_core(out, numbers[0]);
        bytes_append_string(out, ", where this chip has no core.");
        break;
    case DPRINT_CHECK_MULTICAST_COUNT:
        describe_multicast(out, finding);
        break;
    case DPRINT_CHECK_STRAY_WRITE:
        describe_stray_write(out, finding, process);
        break;
    case DPRINT_CHECK_STACK_OVERFLOW:
        describe_overflow(out, finding);
        break;
    case DPRINT_CHECK_TRACE_OVERWRITE:
        describe_trace_overwrite(out, finding, process);
        break;
    case DPRINT_CHECK_COUNT:
        break;
    }
}

void finding_append_text(struct bytes *out, const struct finding *finding, const char *op, uint32_t process,
                         bool names_chip) {
    struct cursor cores = finding->cores;
    struct dprint_core core;
    finding_take_core(&cores, &core);
    bytes_printf(out, "%s%s", op, *op != 0 ? ", " : "");
    if (names_chip) {
        bytes_printf(out, "chip %u, ", core.chip);
    }
    bytes_printf(out, "core %u,%u: ", core.x, core.y);
    finding_append_place(out, finding);
    describe(out, finding, process);
    uint64_t more = 0;
    while (finding_take_core(&cores, &core)) {
        more++;
    }
    if (more != 0) {
        bytes_append_string(out, " Also on ");
        append_amount(out, more, "more core");
        bytes_append_char(out, '.');
    }
    if (finding->count > more + 1) {
        bytes_printf(out, " It happens %" PRIu64 " times%s.", finding->count, more != 0 ? " in all" : "");
    }
    bytes_printf(out, " [%s]", check_name(finding->check));
}
