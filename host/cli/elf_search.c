#include "host/cli/elf_search.h"

#include <errno.h>
#include <fts.h>
#include <search.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

struct file_version {
    uint64_t device, inode, size, seconds, nanoseconds;
};

static int compare_versions(const void *a, const void *b) {
    return memcmp(a, b, sizeof(struct file_version));
}

static bool is_new(struct elf_search *search, const struct stat *status) {
    struct file_version version = {status->st_dev, status->st_ino, (uint64_t)status->st_size,
                                   (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    if (tfind(&version, &search->seen, compare_versions) != NULL) {
        return false;
    }
    struct file_version *kept = malloc(sizeof *kept);
    if (kept != NULL && tsearch(memcpy(kept, &version, sizeof version), &search->seen, compare_versions) == NULL) {
        free(kept);
    }
    return true;
}

static bool take_file(struct elf_search *search, const char *path, bool named, struct dprint_error *error) {
    struct kernel_file file = {0};
    bool ok = kernel_file_open(&file, path, error);
    if (ok && search->layout.bytes == 0) {
        search->layout = file.section.layout;
    }
    if (ok && search->server != NULL && (named || file.section.has_layout)) {
        ok = server_add_kernel(search->server, &file, error) || fail_within(error, "%s", path);
    }
    if (!ok && !named && search->server != NULL) {
        fail_within(error, "a file is skipped");
        server_notice(search->server, DPRINT_WARNING, error->message);
    }
    kernel_file_close(&file);
    return ok || !named;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool take_entry(struct elf_search *search, const FTSENT *entry, struct dprint_error *error) {
    const char *suffix = strrchr(entry->fts_name, '.');
    bool named = entry->fts_level == FTS_ROOTLEVEL;
    if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP ||
        (!named && (entry->fts_info != FTS_F || suffix == NULL || strcasecmp(suffix, ".elf") != 0))) {
        return true;
    }
    if (entry->fts_info == FTS_F &&
        (search->server == NULL ? !named && search->layout.bytes != 0 : !is_new(search, entry->fts_statp))) {
        return true;
    }
    return take_file(search, entry->fts_path, named, error);
}

bool elf_search_run(struct elf_search *search, struct dprint_error *error) {
    FTS *tree = fts_open(search->paths, FTS_LOGICAL, by_name);
    bool ok = tree != NULL || fail_system(error, "cannot search for ELF files");
    for (const FTSENT *entry = NULL; ok && (entry = fts_read(tree)) != NULL;) {
        ok = take_entry(search, entry, error);
    }
    if (tree != NULL) {
        fts_close(tree);
    }
    return ok;
}

bool elf_search_check(struct elf_search *search, struct dprint_error *error) {
    return elf_search_run(search, error) &&
           (search->layout.bytes != 0 ||
            dprint_fail(error, DPRINT_ERROR_USAGE,
                        "%s%s holds no kernel that prints: none has a " DPRINT_SECTION
                        " section. A folder is searched for *.elf",
                        search->paths[0], search->paths[1] != NULL ? ", like the rest," : ""));
}

void elf_search_free(struct elf_search *search) {
    tdestroy(search->seen, free);
}
