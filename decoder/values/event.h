/*
 * Events are all that the decoder ever learns, whether from a server or from a capture. So the two give the same
 * records. docs/capture-format.md specifies each one.
 */
#pragma once

#include "util/bytes.h"

enum event_type {
    EVENT_ORIGIN = 1,       /* subject: rank. a: start time, ns since 1970. data: host and version fields */
    EVENT_CHIP = 2,         /* subject: chip. a: clock in Hz. data: architecture field */
    EVENT_SOURCE = 3,       /* subject: the next source number. data: chip, core type, x, y, RISC, flags, two names */
    EVENT_SITE = 4,         /* data: the site's ELF entry */
    EVENT_ENUMERATORS = 5,  /* subject: site id. a: argument. data: (varint value, name field)... */
    EVENT_FRAMES = 6,       /* subject: site id. a: RISC. data: see frames.h */
    EVENT_CLOCK = 7,        /* subject: chip. a: cycles. b: ns since the start */
    EVENT_RING = 8,         /* the source's ring is new. a: drops shown before. b: launch */
    EVENT_SPAN = 9,         /* data: whole records from the source's ring */
    EVENT_DROPPED = 10,     /* a: the source's total of drops, all of them after its last span */
    EVENT_OVERWRITTEN = 11, /* a: prints that the source's next span no longer has */
    EVENT_STALL = 12,       /* a: cycles that the source has waited since the last such event */
    EVENT_QUIET = 13,       /* the source has stopped printing for now */
    EVENT_UNFINISHED = 14,  /* the source's kernel has not returned. a: severity. data: what it is doing */
    EVENT_NOTICE = 15,      /* subject: source + 1, or zero. a: severity. data: the message */
    EVENT_EVIDENCE = 16,    /* data: bytes of a print block that made no sense. For people; not decoded */
    EVENT_END = 17,
};

struct event {
    enum event_type type;
    uint64_t subject, a, b;
    const void *data; /* a span's is aligned to a word, and SPAN_PADDING more bytes may be read after it */
    size_t size;
};

#define SPAN_PADDING 32u
#define MAX_CHIPS 1024u
#define MAX_SOURCES 65536u
#define MAX_COORDINATE 255u
#define MAX_EVENT_BYTES (2u << 20)
