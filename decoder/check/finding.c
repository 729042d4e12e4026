#include "decoder/check/finding.h"

#include "util/error.h"

const char *check_name(uint32_t check) {
    static const char *const names[DPRINT_CHECK_COUNT] = {
        [DPRINT_CHECK_UNRESERVED_PUSH] = "unreserved-push",
        [DPRINT_CHECK_UNWAITED_POP] = "unwaited-pop",
        [DPRINT_CHECK_SPLIT_BLOCK] = "split-block",
        [DPRINT_CHECK_OVERSIZED_WAIT] = "oversized-wait",
        [DPRINT_CHECK_MISSING_BUFFER] = "missing-buffer",
        [DPRINT_CHECK_EARLY_PUSH] = "early-push",
        [DPRINT_CHECK_EARLY_POP] = "early-pop",
        [DPRINT_CHECK_EARLY_RETURN] = "early-return",
        [DPRINT_CHECK_OVERRUN] = "overrun",
        [DPRINT_CHECK_BAD_ADDRESS] = "bad-address",
        [DPRINT_CHECK_MISALIGNED] = "misaligned",
        [DPRINT_CHECK_ZERO_LENGTH] = "zero-length",
        [DPRINT_CHECK_MISSING_CORE] = "missing-core",
        [DPRINT_CHECK_MULTICAST_COUNT] = "multicast-count",
        [DPRINT_CHECK_STRAY_WRITE] = "stray-write",
        [DPRINT_CHECK_STACK_OVERFLOW] = "stack-overflow",
        [DPRINT_CHECK_TRACE_OVERWRITE] = "trace-overwrite",
    };
    return check < COUNT_OF(names) ? names[check] : NULL;
}

const char *action_name(uint32_t action) {
    static const char *const names[DPRINT_ACTION_COUNT] = {
        [DPRINT_ACTION_NONE] = "",       [DPRINT_ACTION_RESERVE] = "reserve", [DPRINT_ACTION_PUSH] = "push",
        [DPRINT_ACTION_WAIT] = "wait",   [DPRINT_ACTION_POP] = "pop",         [DPRINT_ACTION_READ] = "read",
        [DPRINT_ACTION_WRITE] = "write", [DPRINT_ACTION_SIGNAL] = "signal",
    };
    return action < COUNT_OF(names) ? names[action] : "";
}

void finding_add_core(struct bytes *cores, struct dprint_core core) {
    bytes_append_varint(cores, core.chip);
    bytes_append_varint(cores, core.x);
    bytes_append_varint(cores, core.y);
}

static uint32_t take_number(struct cursor *data) {
    return (uint32_t)cursor_take_varint(data);
}

bool finding_take_core(struct cursor *cores, struct dprint_core *core) {
    core->type = DPRINT_TENSIX;
    core->chip = take_number(cores);
    core->x = take_number(cores);
    core->y = take_number(cores);
    return !cores->failed;
}

static void append_line(struct bytes *data, struct finding_line line) {
    bytes_append_field(data, line.file);
    bytes_append_varint(data, line.line);
}

void finding_encode(struct bytes *data, const struct finding *finding) {
    const uint64_t numbers[] = {finding->check,      finding->action,     finding->buffer,     finding->amount,
                                finding->numbers[0], finding->numbers[1], finding->numbers[2], finding->numbers[3],
                                finding->op,         finding->launch,     finding->subject_op, finding->count};
    const char *const texts[] = {finding->risc, finding->kernel, finding->subject, finding->origin,
                                 finding->subject_call};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        bytes_append_varint(data, numbers[i]);
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        bytes_append_field(data, texts[i]);
    }
    for (size_t i = 0; i < MAX_FINDING_LINES; i++) {
        append_line(data, finding->lines[i]);
    }
    append_line(data, finding->earlier);
    bytes_append(data, finding->cores.at, cursor_left(&finding->cores));
}

static struct finding_line take_line(struct cursor *data) {
    const char *file = cursor_take_field(data);
    return (struct finding_line){file, take_number(data)};
}

bool finding_decode(struct finding *finding, const void *data, size_t size) {
    struct cursor rest = cursor_over(data, size);
    uint32_t *const numbers[] = {&finding->check,      &finding->action,     &finding->buffer,     &finding->amount,
                                 &finding->numbers[0], &finding->numbers[1], &finding->numbers[2], &finding->numbers[3],
                                 &finding->op,         &finding->launch,     &finding->subject_op};
    const char **const texts[] = {&finding->risc, &finding->kernel, &finding->subject, &finding->origin,
                                  &finding->subject_call};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        *numbers[i] = take_number(&rest);
    }
    finding->count = cursor_take_varint(&rest);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = cursor_take_field(&rest);
    }
    for (size_t i = 0; i < MAX_FINDING_LINES; i++) {
        finding->lines[i] = take_line(&rest);
    }
    finding->earlier = take_line(&rest);
    finding->cores = rest;
    struct dprint_core core;
    while (finding_take_core(&rest, &core) && cursor_left(&rest) != 0) {
    }
    return !rest.failed && check_name(finding->check) != NULL && finding->action < DPRINT_ACTION_COUNT;
}
