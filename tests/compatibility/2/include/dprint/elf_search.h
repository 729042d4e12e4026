/*
 * Finds kernels for a server in ELF files and in folders of them. A folder is searched for *.elf at any depth. The
 * search can be run again, to pick up the kernels that have been built since. One thread at a time may use it.
 */
#ifndef DPRINT_ELF_SEARCH_H
#define DPRINT_ELF_SEARCH_H

#include <dprint/server.h>

struct dprint_elf_search;

/*
 * Returns a search, which the caller destroys. It copies the paths. It needs no server, so a wrong path is refused
 * before a device is opened: it fails with DPRINT_ERROR_USAGE if a path cannot be read, if a file that is named is no
 * ELF file, or if none of the paths holds a kernel that prints.
 */
DPRINT_API struct dprint_elf_search *dprint_elf_search_create(const char *const *paths, size_t count,
                                                              struct dprint_error *error);

/* Gives the architecture and the type of core that the first kernel was built for. */
DPRINT_API void dprint_elf_search_target(const struct dprint_elf_search *search, uint32_t *arch, uint32_t *core_type);

/*
 * Gives the server each kernel that is new or has changed since the last run. Use the same server each time.
 * It fails as dprint_server_add_elf() does for a file that is named. A file in a folder only draws a notice.
 */
DPRINT_API bool dprint_elf_search_run(struct dprint_elf_search *search, struct dprint_server *server,
                                      struct dprint_error *error);

/* It takes null. */
DPRINT_API void dprint_elf_search_destroy(struct dprint_elf_search *search);

#endif
