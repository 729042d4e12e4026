#include "decoder/elf/stack_frames.h"

#include <dwarf.h>

#include "util/error.h"

enum { REGISTER_RA = 1, REGISTER_SP = 2 };

static Dwarf_Frame *find_frame(struct debug_info *info, uint32_t address) {
    Dwarf_Frame *frame = NULL;
    return dwarf_cfi_addrframe(dwarf_getcfi(debug_info_dwarf(info)), address, &frame) == 0 ? frame : NULL;
}

/* Returns false where a frame pointer has taken the stack pointer's part. */
static bool read_frame_bytes(Dwarf_Frame *frame, uint32_t *bytes) {
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 || steps[0].atom != DW_OP_bregx ||
        steps[0].number != REGISTER_SP) {
        return false;
    }
    *bytes = (uint32_t)steps[0].number2;
    return true;
}

bool stack_walk_leave(struct stack_walk *walk, struct debug_info *info, uint32_t *return_address) {
    SCOPED_MEMORY Dwarf_Frame *frame = find_frame(info, walk->address);
    Dwarf_Op room[3];
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    uint32_t bytes = 0;
    if (frame == NULL || !read_frame_bytes(frame, &bytes) ||
        dwarf_frame_register(frame, REGISTER_RA, room, &steps, &count) != 0) {
        return false;
    }
    *return_address = walk->ra;
    if (count != 0) {
        const bool is_saved = count == 2 && steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst;
        const uint32_t index = is_saved ? (bytes + (uint32_t)steps[1].number) / 4 : UINT32_MAX;
        *return_address = index < walk->word_count ? walk->words[index] : 0;
    }
    const size_t dropped = min_u64(bytes / 4, walk->word_count);
    *walk = (struct stack_walk){.words = walk->words + dropped, .word_count = walk->word_count - dropped};
    return *return_address != 0;
}

/* A variable in the frame has one place for all of its life, and that is counted from the frame or a register. */
static bool is_in_frame(Dwarf_Die *variable) {
    Dwarf_Attribute attribute;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    return dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &steps, &count) == 0 && count == 1 &&
           (steps[0].atom == DW_OP_fbreg || (steps[0].atom >= DW_OP_breg0 && steps[0].atom <= DW_OP_breg31));
}

static void consider_variable(Dwarf_Die *variable, struct stack_variable *largest) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word bytes = 0;
    int line = 0;
    if (dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &attribute), &type) != NULL &&
        dwarf_aggregate_size(&type, &bytes) == 0 && bytes > largest->bytes && is_in_frame(variable) &&
        dwarf_diename(variable) != NULL && dwarf_decl_file(variable) != NULL && dwarf_decl_line(variable, &line) == 0) {
        *largest = (struct stack_variable){dwarf_diename(variable), dwarf_decl_file(variable), (uint32_t)line,
                                           (uint32_t)bytes};
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static void search_scope(Dwarf_Die *scope, uint32_t address, bool is_inside, uint32_t depth,
                         struct stack_variable *largest) {
    Dwarf_Die die;
    for (int status = dwarf_child(scope, &die); status == 0 && depth < MAX_SCOPE_DEPTH;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_variable && is_inside) {
            consider_variable(&die, largest);
        } else if (tag == DW_TAG_subprogram ? dwarf_haspc(&die, address) > 0 : is_inside || tag == DW_TAG_namespace) {
            search_scope(&die, address, is_inside || tag == DW_TAG_subprogram, depth + 1, largest);
        }
    }
}

struct stack_variable stack_largest_variable(struct debug_info *info, uint32_t address) {
    struct stack_variable largest = {"", "", 0, 0};
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(debug_info_dwarf(info), unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        if (dwarf_haspc(&root, address) > 0) {
            search_scope(&root, address, false, 0, &largest);
        }
    }
    return largest;
}
