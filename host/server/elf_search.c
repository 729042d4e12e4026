#include <dprint/elf_search.h>

#include <fts.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "host/server/server.h"
#include "util/map.h"

struct dprint_elf_search {
    VECTOR(char *) paths;        /* the last is null, for fts_open() */
    struct dprint_layout layout; /* of the first kernel */
    struct map seen;             /* by struct file_version */
};

typedef bool file_visitor(struct dprint_elf_search *search, struct dprint_server *server, const FTSENT *entry,
                          struct dprint_error *error);

struct file_version {
    uint64_t device, inode, size, seconds, nanoseconds;
};

static bool is_new(struct dprint_elf_search *search, const struct stat *status) {
    struct file_version version = {status->st_dev, status->st_ino, (uint64_t)status->st_size,
                                   (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    if (MAP_FIND(&search->seen, &version) != NULL) {
        return false;
    }
    map_slot(&search->seen, &version, sizeof version, 0);
    return true;
}

static bool is_named(const FTSENT *entry) {
    return entry->fts_level == FTS_ROOTLEVEL;
}

/* A path that is named counts whatever it is, so that opening it gives the cause of any fault. */
static bool is_candidate(const FTSENT *entry) {
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP) {
        return false;
    }
    const char *suffix = strrchr(entry->fts_name, '.');
    return is_named(entry) || (entry->fts_info == FTS_F && suffix != NULL && strcasecmp(suffix, ".elf") == 0);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool visit_files(struct dprint_elf_search *search, struct dprint_server *server, file_visitor *visit,
                        struct dprint_error *error) {
    FTS *tree = fts_open(search->paths.items, FTS_LOGICAL, by_name);
    if (tree == NULL) {
        return fail_system(error, "cannot search for ELF files");
    }
    bool ok = true;
    for (const FTSENT *entry = fts_read(tree); ok && entry != NULL; entry = fts_read(tree)) {
        ok = !is_candidate(entry) || visit(search, server, entry, error);
    }
    fts_close(tree);
    return ok;
}

static bool check_file(struct dprint_elf_search *search, struct dprint_server *server, const FTSENT *entry,
                       struct dprint_error *error) {
    (void)server;
    if (!is_named(entry) && search->layout.bytes != 0) {
        return true;
    }
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    struct dprint_error ignored;
    bool opened = kernel_file_open(&file, entry->fts_path, is_named(entry) ? error : &ignored);
    if (opened && search->layout.bytes == 0) {
        search->layout = file.section.layout;
    }
    return opened || !is_named(entry);
}

static bool add_file(struct dprint_server *server, const FTSENT *entry, struct dprint_error *error) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    bool ok = kernel_file_open(&file, entry->fts_path, error);
    if (ok && (is_named(entry) || file.section.has_layout)) {
        ok = server_add_kernel(server, &file, error) || fail_within(error, "%s", entry->fts_path);
    }
    return ok;
}

static bool add_if_new(struct dprint_elf_search *search, struct dprint_server *server, const FTSENT *entry,
                       struct dprint_error *error) {
    if (entry->fts_info == FTS_F && !is_new(search, entry->fts_statp)) {
        return true;
    }
    if (is_named(entry)) {
        return add_file(server, entry, error);
    }
    struct dprint_error failure;
    if (!add_file(server, entry, &failure)) {
        fail_within(&failure, "a file is skipped");
        server_notice(server, DPRINT_WARNING, failure.message);
    }
    return true;
}

static bool copy_paths(struct dprint_elf_search *search, const char *const *paths, size_t count,
                       struct dprint_error *error) {
    if (VECTOR_SLOT(&search->paths, count) == NULL) {
        return fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        search->paths.items[i] = strdup(paths[i]);
        if (search->paths.items[i] == NULL) {
            return fail_memory(error);
        }
    }
    return true;
}

static bool find_first_kernel(struct dprint_elf_search *search, struct dprint_error *error) {
    char *const *paths = search->paths.items;
    if (paths[0] == NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "no ELF file is named");
    }
    if (!visit_files(search, NULL, check_file, error)) {
        return false;
    }
    if (search->layout.bytes == 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "%s%s holds no kernel that prints: none has a " DPRINT_SECTION
                           " section. A folder is searched for *.elf",
                           paths[0], paths[1] != NULL ? ", like the rest," : "");
    }
    return true;
}

struct dprint_elf_search *dprint_elf_search_create(const char *const *paths, size_t count, struct dprint_error *error) {
    struct dprint_elf_search *search = calloc(1, sizeof *search);
    if (search == NULL) {
        fail_memory(error);
        return NULL;
    }
    if (!copy_paths(search, paths, count, error) || !find_first_kernel(search, error)) {
        dprint_elf_search_destroy(search);
        return NULL;
    }
    return search;
}

void dprint_elf_search_target(const struct dprint_elf_search *search, uint32_t *arch, uint32_t *core_type) {
    *arch = search->layout.arch;
    *core_type = search->layout.core_type;
}

bool dprint_elf_search_run(struct dprint_elf_search *search, struct dprint_server *server, struct dprint_error *error) {
    return visit_files(search, server, add_if_new, error);
}

void dprint_elf_search_destroy(struct dprint_elf_search *search) {
    if (search == NULL) {
        return;
    }
    VECTOR_FOR(path, &search->paths) {
        free(*path);
    }
    VECTOR_FREE(&search->paths);
    map_free(&search->seen);
    free(search);
}
