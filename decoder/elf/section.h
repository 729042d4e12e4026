/* The .dprint section of a kernel's ELF file: its print block's layout, and its sites. */
#pragma once

#include "decoder/wire/layout.h"
#include "util/bytes.h"
#include "util/error.h"

struct site_section {
    bool has_layout;
    struct dprint_layout layout;
    char name[256];     /* the kernel's, or empty */
    struct bytes sites; /* for each, a 32-bit size and the entry */
};

/* `section` starts zeroed. Its `sites` are the caller's to free, also on failure. */
bool site_section_parse(struct site_section *section, const void *data, size_t size, struct dprint_error *error);
