#include "host/exec/build/patches.h"

#include <regex.h>

#include "decoder/hang/snapshot.h"
#include "host/exec/build/patch_source.h"
#include "util/file.h"
#include "util/map.h"

#define MAX_HEADER_BYTES (4u << 20)
#define MAX_GROUPS 10

struct insertion {
    size_t offset, order;
    struct bytes text;
};

struct header {
    struct bytes relative, text;
    struct bytes code; /* the same text, with blanks for its comments */
    VECTOR(struct insertion) insertions;
    bool has_hook[HOOK_COUNT];
};

/* Each is a struct header, by its path. */
static void headers_free(struct map *headers) {
    MAP_FOR(struct header, header, headers) {
        VECTOR_FOR(insertion, &header->insertions) {
            bytes_free(&insertion->text);
        }
        VECTOR_FREE(&header->insertions);
        bytes_free(&header->relative);
        bytes_free(&header->text);
        bytes_free(&header->code);
    }
    map_free(headers);
}

static struct header *load_header(struct map *headers, const struct tree *tree, const char *path,
                                  struct dprint_error *error) {
    struct header *header = map_slot(headers, path, strlen(path), sizeof *header);
    if (header == NULL) {
        fail_memory(error);
        return NULL;
    }
    if (header->relative.size == 0) {
        bytes_append_string(&header->relative, path + strlen(tree->root) + 1);
        if (!file_load(path, MAX_HEADER_BYTES, &header->text, error)) {
            return NULL;
        }
        source_blank_comments(bytes_string(&header->text), &header->code);
    }
    return header;
}

/* The groups count from `start`. */
static void insert(struct header *header, size_t offset, const char *form, size_t start, const regmatch_t *groups) {
    struct insertion insertion = {.offset = offset, .order = header->insertions.count};
    for (const char *at = form; *at != 0; at++) {
        if (*at == '\\') {
            const regmatch_t *group = &groups[*++at - '0'];
            bytes_append(&insertion.text, header->code.data + start + group->rm_so,
                         (size_t)(group->rm_eo - group->rm_so));
        } else {
            bytes_append_char(&insertion.text, *at);
        }
    }
    if (!VECTOR_PUSH(&header->insertions, insertion)) {
        bytes_free(&insertion.text);
    }
}

/* Returns whether there was a match. */
static bool patch_span(struct header *header, const struct patch *patch, const regex_t *pattern, struct span span) {
    bool has_matched = false;
    regmatch_t groups[MAX_GROUPS] = {{0, (regoff_t)(span.end - span.start)}};
    while (regexec(pattern, bytes_string(&header->code) + span.start, MAX_GROUPS, groups, REG_STARTEND) == 0) {
        insert(header, span.start + (size_t)groups[patch->group].rm_so, patch->before, span.start, groups);
        insert(header, span.start + (size_t)groups[patch->group].rm_eo, patch->after, span.start, groups);
        groups[0] = (regmatch_t){groups[0].rm_eo, (regoff_t)(span.end - span.start)};
        header->has_hook[patch->hook] = has_matched = true;
    }
    return has_matched;
}

static void add_miss(struct misses *misses, const struct patch *patch, const char *function, size_t length) {
    SCOPED(bytes) name = {0};
    bytes_printf(&name, "`%.*s`", (int)length, function);
    if (strstr(bytes_string(&misses->functions), bytes_string(&name)) == NULL) {
        bytes_printf(&misses->functions, "%s%s", misses->functions.size == 0 ? "" : ", ", bytes_string(&name));
    }
    misses->is_missing[patch->hook] = true;
}

/* Returns whether the header has what the patch is for. */
static bool patch_header(struct header *header, const struct patch *patch, const regex_t *pattern,
                         struct misses *misses) {
    if (patch->in_whole_file) {
        return patch_span(header, patch, pattern, (struct span){0, header->code.size});
    }
    const char *code = bytes_string(&header->code);
    struct span span = {0};
    while (source_find_function(code, patch->function, &span)) {
        if (!patch_span(header, patch, pattern, span)) {
            add_miss(misses, patch, code + span.start, strcspn(code + span.start, "( \n"));
        }
    }
    return span.end != 0;
}

static bool apply(struct map *headers, const struct tree *tree, const char *chip, const struct patch *patch,
                  struct misses *misses, struct dprint_error *error) {
    regex_t pattern;
    if (regcomp(&pattern, patch->pattern, REG_EXTENDED) != 0) {
        return dprint_fail(error, DPRINT_ERROR_SYSTEM, "cannot compile the pattern %s", patch->pattern);
    }
    SCOPED(bytes) files = {0};
    SCOPED_BY(globfree) glob_t found = {0};
    tree_find_files(tree, path_of(&files, patch->files, chip), &found);
    bool ok = true;
    bool is_found = false;
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        struct header *header = load_header(headers, tree, found.gl_pathv[i], error);
        ok = header != NULL;
        is_found |= ok && patch_header(header, patch, &pattern, misses);
    }
    if (!is_found && !(patch->is_optional && found.gl_pathc == 0)) {
        add_miss(misses, patch, patch->function, strlen(patch->function));
    }
    regfree(&pattern);
    return ok;
}

static int by_place(const void *left, const void *right) {
    const struct insertion *a = left;
    const struct insertion *b = right;
    return a->offset != b->offset ? compare_numbers(a->offset, b->offset) : compare_numbers(a->order, b->order);
}

static void add_copy(struct overlay *overlay, struct header *header) {
    SCOPED(bytes) copy = {.failed = header->code.failed || header->insertions.failed};
    for (uint32_t hook = 0; hook < HOOK_COUNT; hook++) {
        if (header->has_hook[hook] && strstr(bytes_string(&copy), hook_header(hook)) == NULL) {
            bytes_printf(&copy, "#include <%s>\n", hook_header(hook));
        }
    }
    bytes_append_string(&copy, "#line 1\n");
    qsort(header->insertions.items, header->insertions.count, sizeof(struct insertion), by_place);
    size_t copied = 0;
    VECTOR_FOR(insertion, &header->insertions) {
        bytes_append(&copy, header->text.data + copied, insertion->offset - copied);
        bytes_append(&copy, insertion->text.data, insertion->text.size);
        copy.failed |= insertion->text.failed;
        copied = insertion->offset;
    }
    bytes_append(&copy, header->text.data + copied, header->text.size - copied);
    overlay_add_file(overlay, bytes_string(&header->relative), &copy);
}

static void add_flags(struct words *flags, const struct misses *misses) {
    uint32_t waits = 0;
    uint32_t uses = 0;
    for (uint32_t kind = DPRINT_WAIT_PAGES; kind < DPRINT_WAIT_QUEUED; kind++) {
        waits |= misses->is_missing[kind] && kind != DPRINT_WAIT_ASSERT ? 1u << kind : 0;
    }
    for (uint32_t use = DPRINT_USE_PUSH; use < DPRINT_USE_END; use++) {
        uses |= misses->is_missing[use] ? USE_BIT(use) : 0;
    }
    words_add(flags, "-DDPRINT_UNMARKED_WAITS_=%uu", waits);
    words_add(flags, "-DDPRINT_UNLISTED_USES_=%uu", uses);
}

bool patches_add(struct overlay *overlay, const char *chip, bool for_checks, struct misses *misses,
                 struct dprint_error *error) {
    SCOPED_BY(headers_free) struct map headers = {0};
    for (const struct patch *patch = patch_table; patch < patch_table + patch_count; patch++) {
        bool is_for_tree = patch->tree == 0 || patch->tree == overlay->tree->kind->number;
        bool is_wanted = for_checks || (patch->hook != HOOK_CHECKS && patch->hook != HOOK_EARLY_CHECKS);
        if (is_for_tree && is_wanted && !apply(&headers, overlay->tree, chip, patch, misses, error)) {
            return false;
        }
    }
    MAP_FOR(struct header, header, &headers) {
        if (header->insertions.count != 0 || header->insertions.failed) {
            add_copy(overlay, header);
        }
    }
    misses->has_headers = map_count(&headers) != 0;
    add_flags(&overlay->flags, misses);
    return true;
}

void misses_free(struct misses *misses) {
    bytes_free(&misses->functions);
}
