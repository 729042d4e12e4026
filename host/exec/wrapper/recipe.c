#include "host/exec/wrapper/recipe.h"

#include <stdio.h>

#include "util/file.h"

#define MAX_RECIPE_BYTES (64u << 20)

/* The recipe for /some/folder/brisck.123_45.o is brisck.o.recipe. */
static const char *recipe_path(const char *product, struct bytes *path) {
    const char *name = basename(product);
    const char *suffix = strrchr(name, '.');
    return path_of(path, "%.*s%s.recipe", (int)strcspn(name, "."), name, suffix != NULL ? suffix : "");
}

bool recipe_save(const struct call *call, const char *product, uint64_t hash, struct dprint_error *error) {
    SCOPED(bytes) contents = {0};
    SCOPED(bytes) path = {0};
    SCOPED(bytes) draft = {0};
    bytes_append_varint(&contents, hash);
    bytes_append_field(&contents, call->cache.data);
    bytes_append(&contents, call->command.text.data, call->command.text.size);
    /* Another process may be building the same kernel. */
    path_of(&draft, "%s.%d", recipe_path(product, &path), getpid());
    return file_save(bytes_string(&draft), &contents, error) &&
           (rename(draft.data, bytes_string(&path)) == 0 || fail_system(error, "cannot write %s", draft.data));
}

bool recipe_load(struct recipe *recipe, const char *product) {
    SCOPED(bytes) contents = {0};
    SCOPED(bytes) path = {0};
    struct dprint_error ignored;
    if (!file_load(recipe_path(product, &path), MAX_RECIPE_BYTES, &contents, &ignored)) {
        return false;
    }
    struct cursor rest = cursor_over(contents.data, contents.size);
    recipe->hash = cursor_take_varint(&rest);
    path_of(&recipe->cache, "%s", cursor_take_field(&rest));
    while (cursor_left(&rest) != 0) {
        words_add(&recipe->command, "%s", cursor_take_field(&rest));
    }
    return !rest.failed;
}

void recipe_free(struct recipe *recipe) {
    bytes_free(&recipe->cache);
    words_free(&recipe->command);
}
