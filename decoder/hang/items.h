/*
 * The pieces in which a snapshot is stored. An item is a list of numbered members, and a reader skips an item or a
 * member that it does not know. So a new fact takes a row in items.c, and no new format version.
 */
#pragma once

#include "decoder/hang/snapshot.h"

#define MAX_ITEM_TEXT_BYTES 4096u

/* Each of the types from ITEM_CORE on belongs to the latest item of the type that its comment names. */
enum item_type {
    ITEM_TEXT = 1,    /* it has bytes in place of members */
    ITEM_KERNEL,      /* a struct kernel_facts */
    ITEM_RANK,        /* a struct hang_rank */
    ITEM_CORE,        /* a struct hang_core, of a rank */
    ITEM_BUFFER,      /* a struct buffer_item, of a core */
    ITEM_RISC,        /* a struct risc_item, of a core */
    ITEM_PLACE,       /* a struct place_item, of a RISC */
    ITEM_LINE,        /* a struct source_line, of a place */
    ITEM_UNSEEN_CHIP, /* a struct unseen_chip, of a rank */
    ITEM_USE,         /* a struct kernel_use, of a kernel */
    ITEM_CHIP,        /* a struct hang_chip, of a rank */
    ITEM_WORD,        /* a struct hang_word, of a chip */
    ITEM_LINK,        /* a struct hang_link, of a chip */
};

struct buffer_item {
    uint32_t id;
    struct hang_buffer buffer;
};

struct risc_item {
    uint32_t kernel; /* its number among the kernel items, from 1; or zero */
    struct hang_risc risc;
};

struct place_item {
    uint32_t role; /* PLACE_PRESENT or PLACE_QUEUED */
    struct place place;
};
enum { PLACE_PRESENT, PLACE_QUEUED };

/* Set `out`, and zero the rest. */
struct item_writer {
    struct bytes *out;
    struct map texts; /* the number of each that has been written */
    struct bytes members;
};

/* Writes the item's new texts before it. `item` is the type's struct. A lack of memory shows in `out`. */
void item_write(struct item_writer *writer, enum item_type type, const void *item);
void item_writer_free(struct item_writer *writer);

typedef VECTOR(const char *) text_vector;

/* Sets the members that are stored. `texts` has those that came before. False if a value does not fit its member. */
bool item_read(enum item_type type, struct cursor members, const text_vector *texts, void *item);
