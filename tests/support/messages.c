#include "tests/support/messages.h"

#include "util/bytes.h"
#include "util/vector.h"

#define OUR_PREFIX "tt-dprint: "

/* One of ours, with the lines that follow it; or what another program has said before our first. */
struct message {
    const char *command, *start, *end;
    bool is_expected;
};

static VECTOR(struct message) messages;
static VECTOR(const char *) allowed;

static bool holds(const struct message *message, const char *part) {
    return memmem(message->start, (size_t)(message->end - message->start), part, strlen(part)) != NULL;
}

/*
 * Whether a RISC had to wait for room depends on the host's pace, so a test may look for that, and need not. Of other
 * programs, only complaints count: CMake, pip and ttsim also tell of their progress there.
 */
static bool counts(const struct message *message) {
    if (holds(message, " waited for room to print: ")) {
        return false;
    }
    return strncmp(message->start, OUR_PREFIX, strlen(OUR_PREFIX)) == 0 || holds(message, "warning:") ||
           holds(message, "error:") || holds(message, "Traceback");
}

void messages_add(const char *command, const char *errors) {
    for (const char *start = errors; *start != 0;) {
        const char *next = strstr(start, "\n" OUR_PREFIX);
        struct message message = {command, start, next != NULL ? next + 1 : start + strlen(start), false};
        if (counts(&message)) {
            VECTOR_PUSH(&messages, message);
        }
        start = message.end;
    }
}

void messages_expect(const char *text, const char *part) {
    const char *text_end = text + strlen(text);
    size_t length = strlen(part);
    VECTOR_FOR(message, &messages) {
        if (length == 0 || (uintptr_t)message->end <= (uintptr_t)text ||
            (uintptr_t)message->end > (uintptr_t)text_end) {
            continue;
        }
        /* A part may begin in an earlier message, and end in a later one. */
        const char *from = message->start - text >= (ptrdiff_t)length ? message->start - length + 1 : text;
        const char *found = strstr(from, part);
        message->is_expected |= found != NULL && found < message->end;
    }
}

void allow_message(const char *part) {
    VECTOR_PUSH(&allowed, part);
}

void messages_check(void) {
    VECTOR_FOR(message, &messages) {
        VECTOR_FOR(part, &allowed) {
            message->is_expected |= holds(message, *part);
        }
        cr_expect(message->is_expected, "a message was not expected:\n%.*sfrom: %.300s",
                  (int)(message->end - message->start), message->start, message->command);
    }
}
