/* The layout of a struct, as the kernel's compiler saw it. */
#include <dwarf.h>

#include "decoder/elf/debug_info.h"

static bool is_named(Dwarf_Die *die, const char *name) {
    const char *own = dwarf_diename(die);
    return own != NULL && strcmp(own, name) == 0;
}

static bool measure(Dwarf_Die *member, struct member_place *place) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word offset = 0;
    Dwarf_Word bytes = 0;
    if (dwarf_formudata(dwarf_attr(member, DW_AT_data_member_location, &attribute), &offset) != 0 ||
        dwarf_formref_die(dwarf_attr(member, DW_AT_type, &attribute), &type) == NULL ||
        dwarf_aggregate_size(&type, &bytes) != 0 || offset > UINT16_MAX || bytes > UINT16_MAX) {
        return false;
    }
    *place = (struct member_place){(uint32_t)offset, (uint32_t)bytes};
    return true;
}

static bool find_in_struct(Dwarf_Die *type, const char *member, struct member_place *place) {
    Dwarf_Die die;
    for (int status = dwarf_child(type, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_member && is_named(&die, member)) {
            return measure(&die, place);
        }
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static bool find_in_scope(Dwarf_Die *scope, const char *type, const char *member, struct member_place *place,
                          uint32_t depth) {
    Dwarf_Die die;
    for (int status = dwarf_child(scope, &die); status == 0 && depth < MAX_SCOPE_DEPTH;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_namespace && find_in_scope(&die, type, member, place, depth + 1)) ||
            (tag == DW_TAG_structure_type && is_named(&die, type) && find_in_struct(&die, member, place))) {
            return true;
        }
    }
    return false;
}

bool debug_info_member(struct debug_info *info, const char *type, const char *member, struct member_place *place) {
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(debug_info_dwarf(info), unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        if (find_in_scope(&root, type, member, place, 0)) {
            return true;
        }
    }
    return false;
}
