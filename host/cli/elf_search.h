/* The ELF files that the operands name, by themselves or by a folder. */
#pragma once

#include "host/server/server.h"

/* Set `paths`, which ends in null, and zero the rest. */
struct elf_search {
    char *const *paths;
    struct dprint_server *server;
    struct dprint_layout layout; /* of the first kernel */
    void *seen;                  /* a tree of struct file_version, for tsearch() */
};

/* Finds the first kernel. It needs no server, so that a wrong path is refused before a device is opened. */
bool elf_search_check(struct elf_search *search, struct dprint_error *error);

/* Gives the server each kernel that is new or has changed. In a folder, a file that does not fit is a warning. */
bool elf_search_run(struct elf_search *search, struct dprint_error *error);

void elf_search_free(struct elf_search *search);
