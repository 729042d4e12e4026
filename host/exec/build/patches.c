#include "host/exec/build/patches.h"

#include <regex.h>

#include "host/exec/build/tap_patches.h"
#include "host/exec/build/wait_patches.h"
#include "util/file.h"

#define MAX_HEADER_BYTES (4u << 20)
#define MAX_GROUPS 10

/* A later set sees the text that the earlier ones have left. */
static const struct patch_set *const sets[] = {&wait_patches, &tap_patches};

static size_t count_lines(const char *text, size_t size) {
    size_t lines = 0;
    for (size_t i = 0; i < size; i++) {
        lines += text[i] == '\n';
    }
    return lines;
}

/* Adds the line ends that the replacement has dropped, so that what follows stays on its line. */
static void append_replacement(struct bytes *out, const char *replacement, const char *text, const regmatch_t *groups) {
    struct bytes new = {0};
    for (const char *at = replacement; *at != 0; at++) {
        if (at[0] != '\\' || at[1] < '0' || at[1] > '9') {
            bytes_append_char(&new, *at);
            continue;
        }
        const regmatch_t *group = &groups[*++at - '0'];
        if (group->rm_so >= 0) {
            bytes_append(&new, text + group->rm_so, (size_t)(group->rm_eo - group->rm_so));
        }
    }
    size_t old_lines = count_lines(text + groups->rm_so, (size_t)(groups->rm_eo - groups->rm_so));
    for (size_t lines = count_lines(new.data, new.size); lines < old_lines; lines++) {
        bytes_append_char(&new, '\n');
    }
    bytes_append(out, new.data, new.size);
    out->failed |= new.failed;
    bytes_free(&new);
}

/* Returns whether there was a match. */
static bool replace_all(struct bytes *text, const regex_t *pattern, const char *replacement) {
    struct bytes changed = {0};
    regmatch_t groups[MAX_GROUPS];
    const char *start = bytes_string(text);
    const char *rest = start;
    while (regexec(pattern, rest, MAX_GROUPS, groups, 0) == 0 && groups->rm_eo > 0) {
        bytes_append(&changed, rest, (size_t)groups->rm_so);
        append_replacement(&changed, replacement, rest, groups);
        rest += groups->rm_eo;
    }
    if (rest == start) {
        return false;
    }
    bytes_append_string(&changed, rest);
    bytes_free(text);
    *text = changed;
    return true;
}

static struct header_copy *find_or_load(header_vector *copies, const struct tree *tree, const char *path,
                                        struct dprint_error *error) {
    const char *relative = path + strlen(tree->root) + 1;
    VECTOR_FOR(copy, copies) {
        if (strcmp(bytes_string(&copy->relative), relative) == 0) {
            return copy;
        }
    }
    if (!VECTOR_PUSH(copies, (struct header_copy){0})) {
        fail_memory(error);
        return NULL;
    }
    struct header_copy *copy = &copies->items[copies->count - 1];
    bytes_append_string(&copy->relative, relative);
    return file_load(path, MAX_HEADER_BYTES, &copy->text, error) ? copy : NULL;
}

static bool apply_patch(const struct tree *tree, const struct patch *patch, size_t set, header_vector *copies,
                        bool *has_matched, struct dprint_error *error) {
    regex_t pattern;
    if (regcomp(&pattern, patch->pattern, REG_EXTENDED) != 0) {
        return dprint_fail(error, DPRINT_ERROR_SYSTEM, "cannot compile the pattern %s", patch->pattern);
    }
    glob_t found = {0};
    tree_find_files(tree, patch->files, &found);
    bool ok = true;
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        struct header_copy *copy = find_or_load(copies, tree, found.gl_pathv[i], error);
        ok = copy != NULL;
        if (ok && replace_all(&copy->text, &pattern, patch->replacement)) {
            copy->changed_by |= 1u << set;
            *has_matched = true;
        }
    }
    globfree(&found);
    regfree(&pattern);
    return ok;
}

void patches_free(header_vector *copies) {
    VECTOR_FOR(copy, copies) {
        bytes_free(&copy->relative);
        bytes_free(&copy->text);
    }
    VECTOR_FREE(copies);
}

static void add_copy(struct overlay *overlay, struct header_copy *copy) {
    struct bytes text = {.failed = copy->text.failed};
    for (size_t set = 0; set < COUNT_OF(sets); set++) {
        if ((copy->changed_by >> set & 1) != 0) {
            bytes_printf(&text, "#include <%s>\n", sets[set]->header);
        }
    }
    bytes_append_string(&text, "#line 1\n");
    bytes_append(&text, copy->text.data, copy->text.size);
    overlay_add_file(overlay, bytes_string(&copy->relative), &text);
    bytes_free(&text);
}

static bool apply_sets(const struct tree *tree, header_vector *copies, struct bytes *missing,
                       struct dprint_error *error) {
    bool ok = true;
    for (size_t set = 0; set < COUNT_OF(sets); set++) {
        for (size_t i = 0; ok && i < sets[set]->count; i++) {
            bool has_matched = false;
            ok = apply_patch(tree, &sets[set]->patches[i], set, copies, &has_matched, error);
            if (!has_matched && i < sets[set]->hooked_count && missing != NULL) {
                bytes_printf(missing, "%s`%s`", missing->size == 0 ? "" : ", ", sets[set]->hooked_functions[i]);
            }
        }
    }
    return ok;
}

bool patches_apply(struct overlay *overlay, header_vector *copies, struct dprint_error *error) {
    if (!apply_sets(overlay->tree, copies, NULL, error)) {
        return false;
    }
    VECTOR_FOR(copy, copies) {
        if (copy->changed_by != 0) {
            add_copy(overlay, copy);
        }
    }
    return true;
}

bool patches_list_missing_hooks(const struct tree *tree, struct bytes *missing, struct dprint_error *error) {
    header_vector copies = {0};
    bool ok = apply_sets(tree, &copies, missing, error);
    patches_free(&copies);
    return ok;
}

static bool load_files(const struct tree *tree, const char *files, header_vector *copies, struct dprint_error *error) {
    glob_t found = {0};
    tree_find_files(tree, files, &found);
    bool ok = true;
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        ok = find_or_load(copies, tree, found.gl_pathv[i], error) != NULL;
    }
    globfree(&found);
    return ok;
}

bool patches_load(struct overlay *overlay, header_vector *copies, struct dprint_error *error) {
    bool ok = true;
    for (size_t set = 0; set < COUNT_OF(sets); set++) {
        overlay_add_to_key(overlay, sets[set]->header);
        for (const struct patch *patch = sets[set]->patches; ok && patch != sets[set]->patches + sets[set]->count;
             patch++) {
            overlay_add_to_key(overlay, patch->files);
            overlay_add_to_key(overlay, patch->pattern);
            overlay_add_to_key(overlay, patch->replacement);
            ok = load_files(overlay->tree, patch->files, copies, error);
        }
    }
    VECTOR_FOR(copy, copies) {
        overlay_add_to_key(overlay, bytes_string(&copy->relative));
        overlay_add_to_key(overlay, bytes_string(&copy->text));
    }
    return ok;
}
