/* A kernel's ELF section, which is never loaded. It holds entries of tag, size and body, each padded to whole words. */
#ifndef DPRINT_WIRE_SECTION_H
#define DPRINT_WIRE_SECTION_H

#include <dprint/wire/language.h>

#define DPRINT_SECTION ".dprint"

/* A linker may define this absolute symbol, so that marks and launches can name their ELF file. It is never zero. */
#define DPRINT_KERNEL_ID_SYMBOL "dprint_kernel_id"

enum dprint_entry_tag {
    DPRINT_ENTRY_LAYOUT = 0x4C5044, /* struct dprint_layout */
    DPRINT_ENTRY_SITE = 0x535044,   /* line (4 bytes), kind (1 byte), types, NUL, file, NUL, format */
    DPRINT_ENTRY_CHUNK = 0x435044,  /* struct dprint_chunk: part of a site */
    DPRINT_ENTRY_NAME = 0x4E5044,   /* the kernel's name, and a NUL */
};

/* What `exec` leaves out of a kernel that would not fit: bits of DPRINT_WITHOUT_. Captures hold these values. */
enum dprint_omission {
    DPRINT_WITHOUT_TAPS = 1,
    DPRINT_WITHOUT_PRINTS = 2,
    DPRINT_WITHOUT_WAIT_MARKS = 4,
    DPRINT_WITHOUT_ANYTHING = 7, /* no larger than plain tt-metal's code, which may cost its log of launches */
    DPRINT_WITHOUT_CHECKS = 8,   /* DPRINT_WITHOUT_ANYTHING has none either */
};

struct dprint_layout {
    uint32_t version;
    uint32_t arch, core_type;
    uint32_t risc;      /* that the file was built for */
    uint32_t risc_mask; /* the RISCs that have a ring */
    uint32_t address, bytes;
    uint32_t when_full;
    /* Version 1 ends here. */
    uint32_t log_depth;                  /* launches in each RISC's log; zero if the block has no context */
    uint32_t rings_address, rings_bytes; /* the area that the rings share: the rest of the block, or another place */
};

#endif
