/* What tt-metal's loader makes of a kernel's ELF file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct image {
    uint32_t id;
    uint32_t hash;     /* more bits of the hash that the id is made from */
    uint32_t without;  /* bits of enum dprint_omission */
    uint32_t bytes;    /* that it takes of its program's buffer */
    uint64_t contents; /* a hash of what is loaded */
    bool fits_risc;    /* by the limits that the linker script has put into the file for the loader */
};

#define IMAGE_HASH_SYMBOL "dprint_kernel_hash"

/* Returns false if it is no ELF file. */
bool image_read(struct image *image, const char *path);

/* Whether the linker has refused the file for its size, with this status and these messages, or the loader will. */
bool image_is_too_large(int status, const char *messages, const char *path);
