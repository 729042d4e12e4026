#include <dwarf.h>

#include "decoder/elf/debug_info.h"

#define INSTRUCTION_BYTES 4u

struct function_chain {
    Dwarf_Die dies[MAX_INLINE_DEPTH]; /* outermost first */
    uint32_t count;
};

/* dwarf_getscopes() loses its way where link-time optimisation has put a function's origin into another unit. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static bool find_functions(Dwarf_Die *parent, uint32_t address, struct function_chain *chain, uint32_t depth) {
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); status == 0 && depth < MAX_SCOPE_DEPTH;
         status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_function && chain->count < MAX_INLINE_DEPTH && dwarf_haspc(&die, address) > 0) {
            chain->dies[chain->count++] = die;
            find_functions(&die, address, chain, depth + 1);
            return true;
        }
        if ((tag == DW_TAG_namespace || tag == DW_TAG_lexical_block) &&
            find_functions(&die, address, chain, depth + 1)) {
            return true;
        }
    }
    return false;
}

static const char *or_empty(const char *name) {
    return name != NULL ? name : "";
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return value;
}

/* `frame` has the line in the innermost function. */
static void frames_of_chain(Dwarf_Die *root, struct function_chain *chain, struct frame frame, struct frames *frames) {
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(root, &files, NULL);
    for (frames->count = 0; frames->count < chain->count;) {
        Dwarf_Die *function = &chain->dies[chain->count - 1 - frames->count];
        frame.function = or_empty(dwarf_diename(function));
        frames->items[frames->count++] = frame;
        frame.file = or_empty(dwarf_filesrc(files, number_of(function, DW_AT_call_file), NULL, NULL));
        frame.line = (uint32_t)number_of(function, DW_AT_call_line);
    }
}

static void frames_in_unit(Dwarf_Die *root, uint32_t address, struct frames *frames) {
    struct function_chain chain = {.count = 0};
    Dwarf_Line *line = dwarf_getsrc_die(root, address);
    int number = 0;
    dwarf_lineno(line, &number);
    find_functions(root, address, &chain, 0);
    frames_of_chain(root, &chain, (struct frame){"", or_empty(dwarf_linesrc(line, NULL, NULL)), (uint32_t)number},
                    frames);
}

struct call_search {
    const char *prefix;
    inlined_call_visitor *visit;
    void *context;
    Dwarf_Die root;
    struct function_chain chain;
};

static void visit_if_sought(struct call_search *search, Dwarf_Die *call) {
    Dwarf_Addr address = 0;
    struct frames frames;
    if (strncmp(or_empty(dwarf_diename(call)), search->prefix, strlen(search->prefix)) == 0 &&
        dwarf_entrypc(call, &address) == 0) {
        frames_of_chain(&search->root, &search->chain, (struct frame){"", "", 0}, &frames);
        search->visit(search->context, (uint32_t)address, &frames);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static void search_calls(struct call_search *search, Dwarf_Die *parent, uint32_t depth) {
    struct function_chain *chain = &search->chain;
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); status == 0 && depth < MAX_SCOPE_DEPTH;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) && chain->count < MAX_INLINE_DEPTH) {
            chain->dies[chain->count++] = die;
            if (tag == DW_TAG_inlined_subroutine) {
                visit_if_sought(search, &die);
            }
            search_calls(search, &die, depth + 1);
            chain->count--;
        } else if (tag == DW_TAG_namespace || tag == DW_TAG_lexical_block) {
            search_calls(search, &die, depth + 1);
        }
    }
}

void debug_info_visit_calls(struct debug_info *info, const char *prefix, inlined_call_visitor *visit, void *context) {
    struct call_search search = {.prefix = prefix, .visit = visit, .context = context};
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(debug_info_dwarf(info), unit, &unit, NULL, NULL, &search.root, NULL) == 0;) {
        search_calls(&search, &search.root, 0);
    }
}

void debug_info_frames(struct debug_info *info, uint32_t address, struct frames *frames) {
    Dwarf_Die root;
    frames->count = 0;
    for (Dwarf_CU *unit = NULL;
         frames->count == 0 && dwarf_get_units(debug_info_dwarf(info), unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        if (dwarf_haspc(&root, address) > 0) {
            frames_in_unit(&root, address, frames);
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static const char *find_definition(Dwarf_Die *parent, const char *function, uint32_t depth) {
    const char *file = NULL;
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); status == 0 && file == NULL && depth < MAX_SCOPE_DEPTH;
         status = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_namespace) {
            file = find_definition(&die, function, depth + 1);
        } else if (dwarf_tag(&die) == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration) &&
                   strcmp(or_empty(dwarf_diename(&die)), function) == 0) {
            file = dwarf_decl_file(&die);
        }
    }
    return file;
}

const char *debug_info_function_file(struct debug_info *info, const char *function) {
    const char *file = NULL;
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL;
         file == NULL && dwarf_get_units(debug_info_dwarf(info), unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        file = find_definition(&root, function, 0);
    }
    return file;
}

/* libdw keeps one copy of each name, so equal pointers will do. */
static bool frames_repeat(const struct frames *a, const struct frames *b) {
    bool same = a->count == b->count;
    for (uint32_t i = 0; same && i < a->count; i++) {
        same = a->items[i].function == b->items[i].function && a->items[i].file == b->items[i].file &&
               a->items[i].line == b->items[i].line;
    }
    return same;
}

static void add_code(struct frame_table_builder *builder, Dwarf_Die *root, uint32_t start, uint32_t size) {
    struct frames run = {.count = 0};
    for (uint32_t offset = 0, run_start = 0; run_start < size; offset += INSTRUCTION_BYTES) {
        struct frames frames = {.count = 0};
        if (offset < size) {
            frames_in_unit(root, start + offset, &frames);
        }
        if (offset >= size || !frames_repeat(&frames, &run)) {
            if (run.count != 0) {
                frame_table_add(builder, start + run_start, offset - run_start, &run);
            }
            run = frames;
            run_start = offset;
        }
    }
}

const struct bytes *debug_info_frame_table(struct debug_info *info) {
    const Dwarf_Addr more_than_l1 = 4u << 20;
    if (info->frame_table.size != 0) {
        return &info->frame_table;
    }
    struct frame_table_builder builder = {0};
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(debug_info_dwarf(info), unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        Dwarf_Addr base = 0;
        Dwarf_Addr start = 0;
        Dwarf_Addr end = 0;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&root, next, &base, &start, &end)) > 0;) {
            /* The linker leaves the code that it has dropped at address zero. */
            if (start != 0 && end - start < more_than_l1) {
                add_code(&builder, &root, (uint32_t)start, (uint32_t)(end - start));
            }
        }
    }
    frame_table_finish(&builder, &info->frame_table);
    return &info->frame_table;
}
