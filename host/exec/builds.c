#include "host/exec/builds.h"

#include "host/exec/build/root.h"
#include "host/exec/build_flags.h"
#include "util/file.h"

bool builds_open(struct builds *builds, char *const *command, struct dprint_error *error) {
    SCOPED(bytes) root = {0};
    return resources_find(&builds->resources, error) && root_find(command, own_environment(), &root, error) &&
           tree_open(&builds->tree, bytes_string(&root), error);
}

static bool open_cache(struct builds *builds, struct dprint_selection *selection, struct cache *cache,
                       struct dprint_error *error) {
    SCOPED(overlay) overlay = {.tree = &builds->tree};
    builds->warning.size = 0;
    return overlay_add_ours(&overlay, &builds->resources, error) &&
           exec_build_choose(&overlay, builds->service, selection, builds->options, &builds->warning, error) &&
           cache_open(cache, &overlay, own_environment(), error);
}

static const struct cache *find_same(const struct builds *builds, const struct cache *cache) {
    VECTOR_FOR(known, &builds->caches) {
        if (strcmp((*known)->folder.data, cache->folder.data) == 0) {
            return *known;
        }
    }
    return NULL;
}

const struct cache *builds_choose(struct builds *builds, struct dprint_selection *selection,
                                  struct dprint_error *error) {
    struct cache *cache = calloc(1, sizeof *cache);
    if (cache == NULL || !VECTOR_RESERVE(&builds->caches, builds->caches.count + 1)) {
        free(cache);
        fail_memory(error);
        return NULL;
    }
    selection->is_placed_by_metal = true;
    const bool ok = open_cache(builds, selection, cache, error);
    const struct cache *known = ok ? find_same(builds, cache) : NULL;
    if (ok && known == NULL) {
        VECTOR_PUSH(&builds->caches, cache);
        return cache;
    }
    cache_close(cache);
    free(cache);
    return known;
}

void builds_append_replacements(const struct builds *builds, const struct cache *cache, struct bytes *pairs) {
    SCOPED(words) first = {0};
    SCOPED(words) chosen = {0};
    cache_add_variables(builds->caches.items[0], &builds->tree, &first);
    cache_add_variables(cache, &builds->tree, &chosen);
    char **old = words_list(&first);
    char **new = words_list(&chosen);
    for (size_t i = 0; old != NULL && new != NULL &&old[i] != NULL; i++) {
        bytes_append_field(pairs, old[i]);
        bytes_append_field(pairs, new[i]);
    }
}

const char *builds_kernel_path(const struct builds *builds, uint32_t id, struct bytes *path) {
    size_t index = builds->caches.count - 1;
    while (index != 0 && !file_exists("%s", cache_kernel_path(builds->caches.items[index], id, path))) {
        index--;
    }
    return cache_kernel_path(builds->caches.items[index], id, path);
}

void builds_close(struct builds *builds) {
    VECTOR_FOR(cache, &builds->caches) {
        cache_close(*cache);
        free(*cache);
    }
    VECTOR_FREE(&builds->caches);
    bytes_free(&builds->warning);
    tree_free(&builds->tree);
    resources_free(&builds->resources);
}
